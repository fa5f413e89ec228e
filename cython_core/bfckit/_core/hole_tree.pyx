"""A treap of holes, ordered by size and then address. A slot's priority is a hash of its number."""


cdef void add_to_tree(Slot* link, Chunk* chunks, Slot slot) noexcept nogil:
    cdef Chunk* hole = &chunks[slot]
    cdef uint32_t priority = priority_of(slot)
    cdef Slot node = link[0]
    hole.parent = NIL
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


cdef void remove_from_tree(Slot* link, Chunk* chunks, Slot slot) noexcept nogil:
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


cdef void make_tree_of_list(Slot* root, Chunk* chunks) noexcept nogil:
    cdef Slot following, slot = root[0]
    root[0] = NIL
    while slot != NIL:
        following = chunks[slot].right
        add_to_tree(root, chunks, slot)
        slot = following
