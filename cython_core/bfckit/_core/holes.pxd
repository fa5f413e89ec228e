"""The index of holes, ordered by size and then address.

Each doubling of size has 64 size classes, so most classes hold one hole or none. Two levels of
bitmaps find the next class that has any. Every side has its own classes.

A class starts as a sorted list, linked like a tree with no left children, so one search serves both.
Once the list is long or slow to walk, the class is a treap until it is empty.

The newest hole waits outside the classes, because the next request or free most often takes it again.
"""

from libc.stdint cimport uint8_t, uint64_t

from bfckit._core.chunks cimport GRAIN_BITS, LOWER, NIL, UNFILED, Chunk, Slot
from bfckit._core.hole_tree cimport add_to_tree, first_of_size, leftmost, make_tree_of_list, precedes, remove_from_tree
from bfckit._core.intrinsics cimport highest_bit, lowest_bit, unlikely


cdef enum:
    WORD_BITS = 6
    SIDE_BITS = 12
    SIDE_COUNT = 3
    WORD_COUNT = 3 * 64
    CLASS_COUNT = 3 * 64 * 64
    LONGEST_WALK = 48
    LONGEST_LIST = 254
    IS_TREE = 255


cdef struct HoleIndex:
    Slot newest
    uint64_t[SIDE_COUNT] summaries  # A bit for each word that is not 0.
    uint64_t[WORD_COUNT] words  # A bit for each class that has holes.
    Slot[CLASS_COUNT] roots
    uint8_t[CLASS_COUNT] lengths  # Of each list, or IS_TREE.


cdef inline uint64_t bit_for(size_t position) noexcept nogil:
    return <uint64_t>1 << (position & 63)


cdef inline size_t class_of(uint64_t size, size_t side) noexcept nogil:
    cdef uint64_t grains = size >> GRAIN_BITS
    cdef size_t shift = highest_bit(grains | 64) - WORD_BITS
    return (side << SIDE_BITS) + (shift << WORD_BITS) + (grains >> shift)


cdef inline void add_hole(HoleIndex* index, Chunk* chunks, Slot slot) noexcept nogil:
    file_newest(index, chunks)
    index.newest = slot
    chunks[slot].size_class = UNFILED


cdef inline void file_newest(HoleIndex* index, Chunk* chunks) noexcept nogil:
    cdef Slot slot = index.newest
    if slot == NIL:
        return
    index.newest = NIL
    cdef size_t size_class = class_of(chunks[slot].size, chunks[slot].side)
    cdef Slot* root = &index.roots[size_class]
    chunks[slot].size_class = size_class
    if unlikely(index.lengths[size_class] >= LONGEST_LIST or not add_to_list(root, chunks, slot)):
        if index.lengths[size_class] != IS_TREE:
            make_tree_of_list(root, chunks)
            index.lengths[size_class] = IS_TREE
        add_to_tree(root, chunks, slot)
        return
    index.lengths[size_class] += 1
    index.words[size_class >> WORD_BITS] |= bit_for(size_class)
    index.summaries[size_class >> SIDE_BITS] |= bit_for(size_class >> WORD_BITS)


cdef inline bint add_to_list(Slot* link, Chunk* chunks, Slot slot) noexcept nogil:
    """Return false, with nothing changed, if the hole's place is too far down the list."""
    cdef Chunk* hole = &chunks[slot]
    cdef Slot before = NIL, after = link[0]
    cdef size_t steps = 0
    while after != NIL and precedes(&chunks[after], hole):
        if unlikely(steps == LONGEST_WALK):
            return False
        steps += 1
        before, link = after, &chunks[after].right
        after = link[0]
    hole.left, hole.right, hole.parent = NIL, after, before
    link[0] = chunks[after].parent = slot
    return True


cdef inline void remove_hole(HoleIndex* index, Chunk* chunks, Slot slot) noexcept nogil:
    if slot == index.newest:
        index.newest = NIL
        return
    cdef size_t size_class = chunks[slot].size_class, word = size_class >> WORD_BITS
    cdef size_t length = index.lengths[size_class]
    cdef Slot before = chunks[slot].parent, after = chunks[slot].right
    cdef Slot* root = &index.roots[size_class]
    chunks[slot].size_class = UNFILED
    if unlikely(length == IS_TREE):
        remove_from_tree(root, chunks, slot)
        if root[0] != NIL:
            return
        length = 1
    else:
        (root if before == NIL else &chunks[before].right)[0] = after
        chunks[after].parent = before
    index.lengths[size_class] = length - 1
    index.words[word] ^= <uint64_t>(length == 1) << (size_class & 63)
    index.summaries[size_class >> SIDE_BITS] ^= <uint64_t>(index.words[word] == 0) << (word & 63)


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


cdef inline Slot best_filed_hole(
    const HoleIndex* index, const Chunk* chunks, uint64_t size, size_t side
) noexcept nogil:
    """Return the smallest filed hole of at least `size`, the lowest among equals, or NIL."""
    cdef size_t size_class = class_of(size, side)
    cdef Slot root = first_root_from(index, size_class)
    if root == NIL or not unlikely(chunks[root].size < size or chunks[root].left != NIL):
        return root
    cdef Slot best = first_of_size(chunks, root, size)
    return best if best != NIL else leftmost(chunks, first_root_from(index, size_class + 1))


cdef inline Slot best_hole(const HoleIndex* index, const Chunk* chunks, uint64_t size) noexcept nogil:
    """The same of all holes, in a pool that has chunks and one side."""
    cdef Slot filed = best_filed_hole(index, chunks, size, LOWER)
    cdef const Chunk* newest = &chunks[index.newest]  # The sentinel's size is 0.
    if newest.size >= size and (filed == NIL or precedes(newest, &chunks[filed])):
        return index.newest
    return filed


cdef inline Slot next_hole(const HoleIndex* index, const Chunk* chunks, Slot slot) noexcept nogil:
    """Return the filed hole that follows in order on the same side, or NIL."""
    if chunks[slot].right != NIL:
        return leftmost(chunks, chunks[slot].right)
    while chunks[slot].parent != NIL:
        if chunks[chunks[slot].parent].left == slot:
            return chunks[slot].parent
        slot = chunks[slot].parent
    return leftmost(chunks, first_root_from(index, chunks[slot].size_class + 1))


cdef inline uint64_t largest_hole(const HoleIndex* index, const Chunk* chunks) noexcept nogil:
    cdef uint64_t largest = 0 if index.newest == NIL else chunks[index.newest].size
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
