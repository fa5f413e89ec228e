"""Everything that is always true of a pool, as code. Each check returns what is wrong, or NULL."""

from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport GAP, GRAIN, IN_USE, LOWER, NIL, UNFILED, UNUSED, Chunk, Slot, is_hole, link_to
from bfckit._core.hole_tree cimport precedes, priority_of
from bfckit._core.holes cimport (
    CLASS_COUNT,
    IS_TREE,
    SIDE_COUNT,
    WORD_BITS,
    WORD_COUNT,
    best_filed_hole,
    bit_for,
    class_of,
    next_hole,
)
from bfckit._core.placement cimport side_between_neighbours
from bfckit._core.pool cimport Region, regions_of


cdef struct Tally:
    uint64_t holes
    uint64_t allocations
    uint64_t in_use_bytes
    uint64_t pool_bytes


cdef const char* broken_invariant(const Pool* pool, bint timed, bint partitioned) noexcept nogil:
    cdef Tally tally = Tally(0, 0, 0, 0)
    cdef const char* fault = NULL
    cdef Region* regions = regions_of(pool)
    cdef size_t place
    for place in range(pool.regions.length):
        if place and regions[place - 1].address + regions[place - 1].size > regions[place].address:
            return "regions overlap or are out of order"
        fault = check_region(pool, &regions[place], timed, partitioned, &tally)
        if fault:
            return fault
    if tally.pool_bytes != pool.pool_bytes or tally.in_use_bytes != pool.in_use_bytes:
        return "the totals differ from the sums of the chunks"
    if pool.in_use_bytes > pool.peak_in_use_bytes or pool.pool_bytes > pool.peak_pool_bytes:
        return "a total is above its peak"
    fault = check_store(pool, &tally)
    if not fault:
        fault = check_bitmaps(pool)
    return fault if fault else check_order(pool, &tally)


cdef const char* check_region(
    const Pool* pool, const Region* region, bint timed, bint partitioned, Tally* tally
) noexcept nogil:
    cdef const Chunk* chunk
    cdef const char* fault
    cdef uint64_t address = region.address
    cdef Slot below = NIL, slot = region.first
    while slot != NIL:
        chunk = &pool.store.chunks[slot]
        if chunk.address != address or chunk.below != below:
            return "a chunk does not start where its neighbour ends"
        if chunk.size == 0 or chunk.size % GRAIN or chunk.address % GRAIN:
            return "a chunk is empty or misaligned"
        if not partitioned and chunk.side != LOWER:
            return "a pool without partitioning has a chunk of another side"
        if is_hole(chunk):
            fault = check_hole(pool, slot, timed, partitioned)
            tally.holes += 1
        else:
            fault = check_allocation(pool, slot)
            tally.allocations += 1
            tally.in_use_bytes += chunk.size
        if fault:
            return fault
        address += chunk.size
        below, slot = slot, chunk.above
    tally.pool_bytes += region.size
    if address != region.address + region.size:
        return "a region's chunks do not cover it"
    return NULL


cdef const char* check_hole(const Pool* pool, Slot slot, bint timed, bint partitioned) noexcept nogil:
    cdef const Chunk* chunks = pool.store.chunks
    cdef const Chunk* hole = &chunks[slot]
    if not timed and (is_hole(&chunks[hole.below]) or hole.freed_at):
        return "two neighbouring holes were not merged"
    if partitioned and hole.side != side_between_neighbours(pool, slot):
        return "a hole belongs to the wrong side"
    if slot == pool.holes.newest:
        if hole.size_class != UNFILED:
            return "the newest hole is in a size class"
        return NULL
    if hole.size_class != class_of(hole.size, hole.side):
        return "a hole is in the wrong size class"
    if hole.parent == NIL:
        if pool.holes.roots[hole.size_class] != slot:
            return "a hole is missing from the index"
    elif slot not in (chunks[hole.parent].left, chunks[hole.parent].right):
        return "a hole's parent does not know it"
    elif pool.holes.lengths[hole.size_class] == IS_TREE and priority_of(slot) > priority_of(hole.parent):
        return "a tree of holes is out of balance"
    return NULL


cdef const char* check_allocation(const Pool* pool, Slot slot) noexcept nogil:
    cdef const Chunk* chunk = &pool.store.chunks[slot]
    if chunk.size_class != IN_USE or link_to(&pool.store, chunk.address)[0] != slot:
        return "a chunk in use cannot be found by its address"
    if not 0 < chunk.requested_size <= chunk.size or not 0 < chunk.allocation_id <= pool.last_allocation_id:
        return "a chunk in use has an impossible request or id"
    if chunk.side == GAP:
        return "the central gap is in use"
    return NULL


cdef const char* check_store(const Pool* pool, const Tally* tally) noexcept nogil:
    cdef uint64_t unused = 0
    cdef Slot slot = pool.store.unused
    while slot != NIL and pool.store.chunks[slot].size_class == UNUSED and unused < pool.store.capacity:
        unused += 1
        slot = pool.store.chunks[slot].above
    if slot != NIL or tally.holes + tally.allocations != pool.store.count:
        return "a chunk record is in two places, or in none"
    if pool.store.capacity and 1 + unused + pool.store.count != pool.store.capacity:
        return "a chunk record was lost"
    return NULL


cdef bint has_its_length(const Pool* pool, size_t size_class) noexcept nogil:
    cdef size_t length = pool.holes.lengths[size_class]
    cdef Slot slot = pool.holes.roots[size_class]
    if length == IS_TREE:
        return slot != NIL
    while length and slot != NIL and pool.store.chunks[slot].left == NIL:
        slot = pool.store.chunks[slot].right
        length -= 1
    return length == 0 and slot == NIL


cdef const char* check_bitmaps(const Pool* pool) noexcept nogil:
    cdef size_t place
    for place in range(<size_t>CLASS_COUNT):
        if (pool.holes.roots[place] == NIL) != (pool.holes.words[place >> WORD_BITS] & bit_for(place) == 0):
            return "a size class and its bit disagree"
        if not has_its_length(pool, place):
            return "a list of holes has the wrong length"
    for place in range(<size_t>WORD_COUNT):
        if (pool.holes.words[place] == 0) != (pool.holes.summaries[place >> WORD_BITS] & bit_for(place) == 0):
            return "a word of size classes and its bit disagree"
    return NULL


cdef const char* check_order(const Pool* pool, const Tally* tally) noexcept nogil:
    cdef const Chunk* chunks = pool.store.chunks
    cdef uint64_t seen = pool.holes.newest != NIL
    cdef size_t side
    cdef Slot slot, following
    for side in range(<size_t>SIDE_COUNT):
        slot = best_filed_hole(&pool.holes, chunks, GRAIN, side)
        while slot != NIL:
            following = next_hole(&pool.holes, chunks, slot)
            if following != NIL and not precedes(&chunks[slot], &chunks[following]):
                return "the index of holes is out of order"
            seen += 1
            slot = following
    if seen != tally.holes:
        return "the index and the regions have different holes"
    return NULL
