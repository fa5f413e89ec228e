"""A treap of holes, ordered by size and then address. A slot's priority is a hash of its number."""

from bfckit._core.chunks cimport IN_USE


cdef void add_to_tree(Slot* root, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Chunk* hole = &chunks[slot]
    # A like hole just beyond a neighbour is next in order too, which saves the long way down from the root.
    if is_like(chunks, hole, hole.below, chunks[hole.below].below):
        add_under(root, chunks, slot, chunks[hole.below].below)
    elif is_like(chunks, hole, hole.above, chunks[hole.above].above):
        add_under(root, chunks, slot, chunks[hole.above].above)
    else:
        add_under(root, chunks, slot, root[0])


cdef inline bint is_like(const Chunk* chunks, const Chunk* hole, Slot neighbour, Slot beyond) noexcept nogil:
    return (
        chunks[beyond].size_class == hole.size_class
        and chunks[beyond].size == hole.size
        and neighbour != NIL
        and chunks[neighbour].size_class == IN_USE
    )


cdef void add_under(Slot* root, Chunk* chunks, Slot slot, Slot node) noexcept nogil:
    cdef Chunk* hole = &chunks[slot]
    cdef Slot* link = root
    hole.left = hole.right = hole.parent = NIL
    while node != NIL:
        hole.parent = node
        link = &chunks[node].left if precedes(hole, &chunks[node]) else &chunks[node].right
        node = link[0]
    link[0] = slot
    while hole.parent != NIL and priority_of(hole.parent) < priority_of(slot):
        rotate_up(root, chunks, slot)


cdef inline Slot* link_from_parent(Slot* root, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Slot parent = chunks[slot].parent
    if parent == NIL:
        return root
    return &chunks[parent].left if chunks[parent].left == slot else &chunks[parent].right


cdef inline void rotate_up(Slot* root, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Slot parent = chunks[slot].parent
    cdef Slot* down = link_from_parent(root, chunks, slot)
    cdef Slot* inner = &chunks[slot].right if down == &chunks[parent].left else &chunks[slot].left
    link_from_parent(root, chunks, parent)[0] = slot
    chunks[slot].parent = chunks[parent].parent
    down[0] = inner[0]
    chunks[inner[0]].parent = parent
    inner[0] = parent
    chunks[parent].parent = slot


cdef void remove_from_tree(Slot* root, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Slot parent = chunks[slot].parent, smaller = chunks[slot].left, larger = chunks[slot].right
    cdef Slot* link = link_from_parent(root, chunks, slot)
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


cdef void make_tree_of_list(Slot* root, Chunk* chunks) noexcept nogil:
    cdef Slot following, slot = root[0]
    root[0] = NIL
    while slot != NIL:
        following = chunks[slot].right
        add_under(root, chunks, slot, root[0])
        slot = following
