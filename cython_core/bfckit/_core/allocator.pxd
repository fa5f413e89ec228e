from libc.stdint cimport int64_t, uint64_t

from bfckit._core.attributes cimport Attributes


cdef enum:
    DEFAULT_ALIGNMENT = 64


cdef struct Allocation:
    uint64_t requested_size
    uint64_t allocated_size
    int64_t allocation_id


cdef class Allocator:
    cdef object __weakref__
    cdef readonly str name
    cdef readonly bint closed
    cdef readonly bint is_host_memory
    cdef bint tracks_sizes
    cdef bint calls_python  # To get and return regions.

    # These five are thread-safe, and take the GIL only to raise or to call Python code.

    # Returns the address, or 0 for zero bytes or when there is no room. No address is ever 1.
    cdef uint64_t try_allocate(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes
    ) except 1 nogil
    cdef int deallocate(self, uint64_t address) except -1 nogil
    cdef int describe(self, uint64_t address, Allocation* allocation) except -1 nogil

    # The same for memory with an owner: only `release` frees it, and it stays valid after `close`.
    cdef uint64_t try_own(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes, bint zeroed
    ) except 1 nogil
    cdef void release(self, uint64_t address) noexcept nogil

    cdef object read_failure(self)
    cdef int refuse_closed(self) except -1 nogil
    cdef int refuse_address(self, uint64_t address) except -1 nogil
    cdef int refuse_owned(self, uint64_t address) except -1 nogil
    cdef int set_name(self, name) except -1
    cdef int check_open(self) except -1
    cdef int check_host_memory(self) except -1
    cdef Allocation tracked(self, address) except *
