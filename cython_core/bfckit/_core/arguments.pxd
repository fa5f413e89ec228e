from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport int64_t, uint64_t

from bfckit._core.intrinsics cimport unlikely


# Sizes stop at 2 ** 62, so that sums of them and their rounding cannot overflow.
cdef enum:
    SIZE_BITS = 62


cdef inline uint64_t max_size() noexcept nogil:
    return <uint64_t>1 << SIZE_BITS


cdef int refuse_size(num_bytes) except -1
cdef int refuse_alignment(alignment) except -1
cdef int refuse_request(uint64_t alignment, uint64_t num_bytes) except -1 nogil
cdef int refuse_bookkeeping() except -1 nogil
cdef uint64_t to_address(address) except? 0
cdef uint64_t unsigned_option(str name, value) except? 0
cdef str text_option(str name, value)
cdef bint flag_option(str name, value) except -1


cdef inline int check_request(uint64_t alignment, uint64_t num_bytes) except -1 nogil:
    if unlikely((num_bytes > max_size()) | (alignment - 1 >= max_size()) | (alignment & (alignment - 1) != 0)):
        return refuse_request(alignment, num_bytes)
    return 0


cdef inline int64_t to_size(num_bytes) except -1:
    cdef int overflow
    cdef int64_t value = PyLong_AsLongLongAndOverflow(num_bytes, &overflow)
    return value if value >= 0 else refuse_size(num_bytes)


cdef inline int64_t to_alignment(alignment) except -1:
    cdef int overflow
    cdef int64_t value = PyLong_AsLongLongAndOverflow(alignment, &overflow)
    return value if value >= 0 else refuse_alignment(alignment)
