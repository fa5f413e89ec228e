from libc.stdint cimport uint32_t, uint64_t

from bfckit._core.chunks cimport NIL, Chunk, Slot


cdef void add_to_tree(Slot* root, Chunk* chunks, Slot slot) noexcept nogil
cdef void remove_from_tree(Slot* root, Chunk* chunks, Slot slot) noexcept nogil
cdef void make_tree_of_list(Slot* root, Chunk* chunks) noexcept nogil


cdef inline bint precedes(const Chunk* one, const Chunk* other) noexcept nogil:
    return (one.size < other.size) | ((one.size == other.size) & (one.address < other.address))


cdef inline uint32_t priority_of(Slot slot) noexcept nogil:
    cdef uint32_t mixed = slot * 0x9E3779B1U
    return (mixed ^ (mixed >> 15)) * 0x85EBCA6BU


cdef inline Slot leftmost(const Chunk* chunks, Slot node) noexcept nogil:
    while node != NIL and chunks[node].left != NIL:
        node = chunks[node].left
    return node


cdef inline Slot first_of_size(const Chunk* chunks, Slot node, uint64_t size) noexcept nogil:
    """Return the first hole under `node` that has at least `size`, or NIL."""
    cdef Slot best = NIL
    while node != NIL:
        if chunks[node].size >= size:
            best, node = node, chunks[node].left
        else:
            node = chunks[node].right
    return best
