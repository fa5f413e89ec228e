from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport Slot
from bfckit._core.pool cimport Pool, Region
from bfckit._core.sub_allocator cimport SubAllocator


cdef bint reserve_region(Pool* pool) noexcept nogil
cdef bint overlaps_pool(const Pool* pool, const Region* region) noexcept nogil
cdef Slot chunk_around(const Pool* pool, uint64_t address) noexcept nogil
cdef void add_region(Pool* pool, Region region, bint may_join, size_t side) noexcept nogil
cdef uint64_t free_region_bytes(const Pool* pool, uint64_t safe_frontier) noexcept nogil
cdef bint remove_free_region(Pool* pool, uint64_t safe_frontier, Region* removed) noexcept nogil
cdef void discard_holes(const Pool* pool, SubAllocator source) noexcept nogil
