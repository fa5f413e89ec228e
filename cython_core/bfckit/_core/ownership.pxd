"""The chunks that a Buffer or an array owns, and which of their bytes are still zero.

A region knows how many bytes at its end were never handed out. Raw requests do not keep that count, so
that they stay fast: a gap in the allocation ids shows that there was one, and voids every count.
"""

from libc.stdint cimport int64_t, uint64_t

from bfckit._core.chunks cimport Chunk, Slot
from bfckit._core.intrinsics cimport unlikely
from bfckit._core.pool cimport Pool, Region, regions_of


cdef inline void account_for_raw_requests(Pool* pool, int64_t last_id) noexcept nogil:
    cdef size_t place
    if unlikely(pool.last_accounted_id != last_id):
        for place in range(pool.regions.length):
            regions_of(pool)[place].zero_bytes = 0
    pool.last_accounted_id = pool.last_allocation_id


cdef inline uint64_t mark_owned(Pool* pool, Slot slot) noexcept nogil:
    """Mark the chunk that was just handed out. Return how many bytes at its start may not be zero."""
    cdef Chunk* chunk = &pool.store.chunks[slot]
    chunk.owned = True
    pool.owned_count += 1
    account_for_raw_requests(pool, pool.last_allocation_id - 1)

    cdef Region* region = regions_of(pool) + pool.regions.length - 1
    while region.address > chunk.address:
        region -= 1
    cdef uint64_t to_end = region.address + region.size - chunk.address
    cdef uint64_t dirty_bytes = to_end - min(region.zero_bytes, to_end)
    region.zero_bytes = min(region.zero_bytes, to_end - chunk.size)
    return min(dirty_bytes, chunk.requested_size)
