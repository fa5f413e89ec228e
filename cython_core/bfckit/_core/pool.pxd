"""A pool and the three moves of best fit with coalescing: split, hand out and merge.

The lower chunk keeps its slot in a split or a merge. So a region's first slot never changes, and
slots are reused in the order that TensorFlow reuses its handles, which shows through a timing queue.
"""

from libc.stdint cimport int64_t, uint64_t

from bfckit._core.chunks cimport Chunk, ChunkStore, Slot, drop_slot, enter_in_use, is_hole, take_slot
from bfckit._core.holes cimport HoleIndex, add_hole, remove_hole
from bfckit._core.vector cimport Vector


cdef struct Region:
    uint64_t address
    uint64_t size
    Slot first
    uint64_t zero_bytes  # At its end; see `ownership`.


cdef struct Pool:
    ChunkStore store
    uint64_t split_threshold  # At least 1, so that no empty chunk is split off.
    uint64_t in_use_bytes
    uint64_t peak_in_use_bytes
    uint64_t largest_allocation
    int64_t last_allocation_id
    int64_t ids_before_clear
    uint64_t pool_bytes
    uint64_t peak_pool_bytes
    uint64_t regions_added
    uint64_t owned_count
    int64_t accounted_ids
    uint64_t dirty_start  # A range with no zero bytes to keep count of; see `ownership`.
    uint64_t dirty_end
    Vector regions  # Of Region, in address order.
    HoleIndex holes


cdef inline Region* regions_of(const Pool* pool) noexcept nogil:
    return <Region*>pool.regions.items


cdef inline Slot split(Pool* pool, Slot slot, uint64_t size) noexcept nogil:
    """Cut a chunk that is in no index after `size` bytes, and return the upper part."""
    cdef Slot rest = take_slot(&pool.store)
    cdef Chunk* lower = &pool.store.chunks[slot]
    cdef Chunk* upper = &pool.store.chunks[rest]
    upper.address = lower.address + size
    upper.size = lower.size - size
    upper.freed_at = lower.freed_at
    upper.side = lower.side
    upper.below = slot
    upper.above = lower.above
    pool.store.chunks[lower.above].below = rest
    lower.above = rest
    lower.size = size
    return rest


cdef inline void trim(Pool* pool, Slot slot, uint64_t rounded) noexcept nogil:
    """Make a hole of the chunk's tail, unless it is small enough to leave as padding."""
    if pool.store.chunks[slot].size - rounded >= min(rounded, pool.split_threshold):
        add_hole(&pool.holes, pool.store.chunks, split(pool, slot, rounded))


cdef inline uint64_t hand_out(Pool* pool, Slot slot, uint64_t num_bytes) noexcept nogil:
    cdef Chunk* chunk = &pool.store.chunks[slot]
    enter_in_use(&pool.store, slot)
    pool.last_allocation_id += 1
    pool.in_use_bytes += chunk.size
    pool.peak_in_use_bytes = max(pool.peak_in_use_bytes, pool.in_use_bytes)
    pool.largest_allocation = max(pool.largest_allocation, chunk.size)
    chunk.allocation_id = pool.last_allocation_id
    chunk.requested_size = num_bytes
    return chunk.address


cdef inline void absorb_above(Pool* pool, Slot slot) noexcept nogil:
    """Merge a chunk with the one above it. Neither is in an index."""
    cdef Chunk* lower = &pool.store.chunks[slot]
    cdef Slot absorbed = lower.above
    cdef Chunk* upper = &pool.store.chunks[absorbed]
    lower.size += upper.size
    lower.freed_at = max(lower.freed_at, upper.freed_at)
    lower.above = upper.above
    pool.store.chunks[upper.above].below = slot
    drop_slot(&pool.store, absorbed)


cdef inline bint may_merge(const Chunk* neighbour, bint whatever_count) noexcept nogil:
    return is_hole(neighbour) and (whatever_count or neighbour.freed_at == 0)


cdef inline Slot merge_with_neighbours(Pool* pool, Slot slot, bint whatever_count) noexcept nogil:
    """Merge a chunk that is in no index with the holes beside it, and return the result."""
    cdef Chunk* chunks = pool.store.chunks
    cdef Slot above = chunks[slot].above, below = chunks[slot].below
    if may_merge(&chunks[above], whatever_count):
        remove_hole(&pool.holes, chunks, above)
        absorb_above(pool, slot)
    if may_merge(&chunks[below], whatever_count):
        remove_hole(&pool.holes, chunks, below)
        absorb_above(pool, below)
        return below
    return slot
