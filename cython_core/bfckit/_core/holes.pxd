"""The index of holes, ordered by size and then address.

Each doubling of size has 64 size classes, so most classes hold one hole or none. Two levels of
bitmaps find the next class that has any, and each class is a treap. Every side has its own classes.
"""

from libc.stdint cimport uint32_t, uint64_t

from bfckit._core.chunks cimport GRAIN_BITS, NIL, Chunk, Slot
from bfckit._core.intrinsics cimport highest_bit, lowest_bit


cdef enum:
    WORD_BITS = 6
    SIDE_BITS = 12
    SIDE_COUNT = 3
    WORD_COUNT = 3 * 64
    CLASS_COUNT = 3 * 64 * 64


cdef struct HoleIndex:
    uint64_t[SIDE_COUNT] summaries  # A bit for each word that is not 0.
    uint64_t[WORD_COUNT] words  # A bit for each class that has holes.
    Slot[CLASS_COUNT] roots


cdef inline uint64_t bit_for(size_t position) noexcept nogil:
    return <uint64_t>1 << (position & 63)


cdef inline size_t class_of(uint64_t size, size_t side) noexcept nogil:
    cdef uint64_t grains = size >> GRAIN_BITS
    cdef size_t shift = highest_bit(grains | 64) - WORD_BITS
    return (side << SIDE_BITS) + (shift << WORD_BITS) + (grains >> shift)


cdef inline bint precedes(const Chunk* one, const Chunk* other) noexcept nogil:
    return (one.size < other.size) | ((one.size == other.size) & (one.address < other.address))


cdef inline uint32_t priority_of(Slot slot) noexcept nogil:
    cdef uint32_t mixed = slot * 0x9E3779B1U
    return (mixed ^ (mixed >> 15)) * 0x85EBCA6BU


cdef inline void add_hole(HoleIndex* index, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Chunk* hole = &chunks[slot]
    cdef size_t size_class = class_of(hole.size, hole.side)
    hole.size_class = size_class
    hole.left = hole.right = hole.parent = NIL
    if index.roots[size_class] != NIL:
        add_to_tree(&index.roots[size_class], chunks, slot)
        return
    index.roots[size_class] = slot
    index.words[size_class >> WORD_BITS] |= bit_for(size_class)
    index.summaries[size_class >> SIDE_BITS] |= bit_for(size_class >> WORD_BITS)


cdef inline void remove_hole(HoleIndex* index, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Chunk* hole = &chunks[slot]
    cdef size_t size_class = hole.size_class
    if hole.left | hole.right | hole.parent:
        remove_from_tree(&index.roots[size_class], chunks, slot)
        return
    index.roots[size_class] = NIL
    cdef size_t word = size_class >> WORD_BITS
    index.words[word] ^= bit_for(size_class)
    index.summaries[size_class >> SIDE_BITS] ^= <uint64_t>(index.words[word] == 0) << (word & 63)


cdef inline void add_to_tree(Slot* link, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Chunk* hole = &chunks[slot]
    cdef uint32_t priority = priority_of(slot)
    cdef Slot node = link[0]
    while node != NIL and priority_of(node) > priority:
        hole.parent = node
        link = &chunks[node].left if precedes(hole, &chunks[node]) else &chunks[node].right
        node = link[0]
    link[0] = slot

    # The subtree that stood here is cut in two, and the halves become the hole's children.
    cdef Slot* smaller = &hole.left
    cdef Slot* larger = &hole.right
    cdef Slot smaller_parent = slot, larger_parent = slot
    while node != NIL:
        if precedes(&chunks[node], hole):
            smaller[0], chunks[node].parent, smaller_parent = node, smaller_parent, node
            smaller = &chunks[node].right
            node = smaller[0]
        else:
            larger[0], chunks[node].parent, larger_parent = node, larger_parent, node
            larger = &chunks[node].left
            node = larger[0]
    smaller[0] = larger[0] = NIL


cdef inline void remove_from_tree(Slot* link, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Slot parent = chunks[slot].parent, smaller = chunks[slot].left, larger = chunks[slot].right
    if parent != NIL:
        link = &chunks[parent].left if chunks[parent].left == slot else &chunks[parent].right
    while smaller != NIL and larger != NIL:
        if priority_of(smaller) > priority_of(larger):
            link[0], chunks[smaller].parent, parent = smaller, parent, smaller
            link = &chunks[smaller].right
            smaller = link[0]
        else:
            link[0], chunks[larger].parent, parent = larger, parent, larger
            link = &chunks[larger].left
            larger = link[0]
    link[0] = smaller | larger
    chunks[smaller | larger].parent = parent


cdef inline Slot first_root_from(const HoleIndex* index, size_t size_class) noexcept nogil:
    """Return the root of the first class with holes from `size_class` on, within its side."""
    cdef size_t word = size_class >> WORD_BITS
    cdef uint64_t bits = index.words[word] & (0 - bit_for(size_class))
    if bits == 0:
        bits = index.summaries[size_class >> SIDE_BITS] & (0 - 2 * bit_for(word))
        if bits == 0:
            return NIL
        word = (word >> WORD_BITS << WORD_BITS) + lowest_bit(bits)
        bits = index.words[word]
    return index.roots[(word << WORD_BITS) + lowest_bit(bits)]


cdef inline Slot best_hole(const HoleIndex* index, const Chunk* chunks, uint64_t size, size_t side) noexcept nogil:
    """Return the smallest hole of at least `size`, the lowest among equals, or NIL."""
    cdef size_t size_class = class_of(size, side)
    cdef Slot best = NIL
    cdef Slot node = first_root_from(index, size_class)
    while node != NIL:
        if chunks[node].size >= size:
            best, node = node, chunks[node].left
        else:
            node = chunks[node].right
    if best != NIL:
        return best
    return leftmost(chunks, first_root_from(index, size_class + 1))


cdef inline Slot leftmost(const Chunk* chunks, Slot node) noexcept nogil:
    while node != NIL and chunks[node].left != NIL:
        node = chunks[node].left
    return node


cdef inline Slot next_hole(const HoleIndex* index, const Chunk* chunks, Slot slot) noexcept nogil:
    """Return the hole that follows in order on the same side, or NIL."""
    if chunks[slot].right != NIL:
        return leftmost(chunks, chunks[slot].right)
    while chunks[slot].parent != NIL:
        if chunks[chunks[slot].parent].left == slot:
            return chunks[slot].parent
        slot = chunks[slot].parent
    return leftmost(chunks, first_root_from(index, chunks[slot].size_class + 1))


cdef inline uint64_t largest_hole(const HoleIndex* index, const Chunk* chunks) noexcept nogil:
    cdef uint64_t largest = 0
    cdef size_t side, word
    cdef Slot node
    for side in range(<size_t>SIDE_COUNT):
        if index.summaries[side]:
            word = (side << WORD_BITS) + highest_bit(index.summaries[side])
            node = index.roots[(word << WORD_BITS) + highest_bit(index.words[word])]
            while chunks[node].right != NIL:
                node = chunks[node].right
            largest = max(largest, chunks[node].size)
    return largest
