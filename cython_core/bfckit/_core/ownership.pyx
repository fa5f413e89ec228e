"""The chunks that a Buffer or an array owns, and which of their bytes are still zero.

A region knows how many bytes at its end were never handed out. Raw requests do not keep that count, so
that they stay fast: a gap in the allocation ids shows that there was one, and voids every count.
"""

from bfckit._core.pool cimport Region, regions_of


cdef void prepare_for_region(Pool* pool) noexcept nogil:
    account_for_raw_requests(pool)
    # The new region may lie where a released one did.
    pool.dirty_start = pool.dirty_end = 0


cdef uint64_t claim_zeros(Pool* pool, const Chunk* chunk) noexcept nogil:
    account_for_raw_requests(pool)
    cdef Region* region = regions_of(pool) + pool.regions.length - 1
    while region.address > chunk.address:
        region -= 1
    cdef uint64_t end = region.address + region.size
    cdef uint64_t to_end = end - chunk.address
    cdef uint64_t dirty_bytes = to_end - min(region.zero_bytes, to_end)
    region.zero_bytes = min(region.zero_bytes, to_end - chunk.size)
    pool.dirty_start, pool.dirty_end = region.address, end - region.zero_bytes
    return min(dirty_bytes, chunk.requested_size)


cdef void account_for_raw_requests(Pool* pool) noexcept nogil:
    cdef size_t place
    if pool.accounted_ids != pool.last_allocation_id:
        for place in range(pool.regions.length):
            regions_of(pool)[place].zero_bytes = 0
    pool.accounted_ids = pool.last_allocation_id
