"""Regions of real memory."""

cimport cython
from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport GRAIN
from bfckit._core.pool cimport Region
from bfckit._core.system_allocator cimport SystemAllocator


@cython.no_gc_clear
cdef class HostMemory(SubAllocator):
    """Real memory of this process. The system backs a page only once it is touched."""

    def __cinit__(self):
        self.blocks = SystemAllocator("host memory")

    def __init__(self):
        pass

    def __repr__(self):
        return "HostMemory()"

    cdef int provide(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil:
        region.address = self.blocks.try_allocate(max(alignment, <uint64_t>GRAIN), num_bytes, NULL)
        region.size = num_bytes
        return region.address != 0

    cdef int reclaim(self, const Region* region) except -1 nogil:
        return self.blocks.deallocate(region.address)
