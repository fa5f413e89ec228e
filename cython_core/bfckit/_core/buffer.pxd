cimport cython
from libc.stdint cimport uint64_t

ctypedef void (*Release)(object allocator, uint64_t address) noexcept


@cython.final
cdef class Buffer:
    cdef object __weakref__
    cdef readonly object allocator
    cdef readonly bint closed
    cdef Release release
    cdef uint64_t start
    cdef Py_ssize_t length
    cdef Py_ssize_t view_count
    cdef bint has_silent_view

    cdef int check_open(self) except -1


cdef Buffer new_buffer(object allocator, Release release)
