from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport Chunk, Slot
from bfckit._core.intrinsics cimport unlikely
from bfckit._core.pool cimport Pool


cdef void prepare_for_region(Pool* pool) noexcept nogil
cdef uint64_t claim_zeros(Pool* pool, const Chunk* chunk) noexcept nogil


cdef inline uint64_t mark_owned(Pool* pool, Slot slot) noexcept nogil:
    """Mark the chunk that was just handed out. Return how many bytes at its start may not be zero."""
    cdef Chunk* chunk = &pool.store.chunks[slot]
    chunk.owned = True
    pool.owned_count += 1
    pool.accounted_ids += 1
    if unlikely((chunk.address < pool.dirty_start) | (chunk.address + chunk.size > pool.dirty_end)):
        return claim_zeros(pool, chunk)
    return chunk.requested_size
