from libc.stdint cimport uint64_t

from bfckit._core.pool cimport Region
from bfckit._core.sub_allocator cimport SubAllocator


cdef struct Growth:
    uint64_t limit
    uint64_t target  # The size of the next region, unless the limit has less left.


cdef Growth plan_growth(uint64_t limit, bint allow_growth) noexcept nogil
cdef uint64_t obtain_region(
    Growth* growth, SubAllocator source, uint64_t pool_bytes, uint64_t alignment, uint64_t rounded, Region* region
) except 1 nogil
cdef const char* region_fault(const Region* region, uint64_t asked) noexcept nogil
cdef int refuse_region(const Region* region, const char* fault) except -1 nogil
