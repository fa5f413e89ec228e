from libc.stdint cimport uint64_t

from bfckit._core.pool cimport Region


cdef class SubAllocator:
    cdef object __weakref__
    cdef bint is_python_subclass

    # What an allocator calls. They return 1 and fill `region`, or 0 for a refusal.
    cdef int request_region(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil
    cdef int return_region(self, const Region* region) except -1 nogil

    # What a Cython subclass implements.
    cdef int provide(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil
    cdef int reclaim(self, const Region* region) except -1 nogil
