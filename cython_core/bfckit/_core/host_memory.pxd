from bfckit._core.allocator cimport Allocator
from bfckit._core.sub_allocator cimport SubAllocator


cdef class HostMemory(SubAllocator):
    cdef Allocator blocks
