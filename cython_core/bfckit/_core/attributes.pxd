from cpython.object cimport PyObject
from libc.stdint cimport uint64_t


# `AllocationAttributes` for code without the GIL. A NULL pointer to it stands for the defaults.
cdef struct Attributes:
    bint retry_on_failure
    bint upper_end
    bint failure_is_expected  # Then it does not become the allocator's `last_failure`.
    PyObject* freed_by_func  # Borrowed; NULL for none.


cdef class AllocationAttributes:
    cdef Attributes native
    cdef readonly bint allocation_will_be_logged
    cdef readonly object freed_by_func


cdef int read_freed_by(const Attributes* attributes, uint64_t* count) except -1 nogil
