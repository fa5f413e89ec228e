"""Checks of what callers pass in, and the errors that they raise."""

from cpython.long cimport PyLong_AsUnsignedLongLong
from cpython.number cimport PyNumber_Index

from bfckit._core.errors import BookkeepingError, InvalidAddressError, InvalidRequestError, OptionError

MAX_SIZE = max_size()


cdef int refuse_size(num_bytes) except -1:
    raise InvalidRequestError(f"a request must be from 0 to 2**{SIZE_BITS} bytes, not {num_bytes}")


cdef int refuse_alignment(alignment) except -1:
    raise InvalidRequestError(f"an alignment must be a power of two up to 2**{SIZE_BITS}, not {alignment}")


cdef int refuse_request(uint64_t alignment, uint64_t num_bytes) except -1 nogil:
    with gil:
        return refuse_size(num_bytes) if num_bytes > max_size() else refuse_alignment(alignment)


cdef int refuse_bookkeeping() except -1 nogil:
    with gil:
        raise BookkeepingError("the host has no memory left for the allocator's own records")


cdef uint64_t to_address(address) except? 0:
    try:
        return PyLong_AsUnsignedLongLong(PyNumber_Index(address))
    except OverflowError:
        raise InvalidAddressError(f"{address} is not an address: it does not fit 64 unsigned bits") from None


cdef uint64_t unsigned_option(str name, value) except? 0:
    try:
        return PyLong_AsUnsignedLongLong(PyNumber_Index(value))
    except (OverflowError, TypeError):
        raise OptionError(f"{name} must be a whole number from 0 to 2**64 - 1, not {value!r}") from None


cdef bint flag_option(str name, value) except -1:
    # Truth alone would read the text "false" as true.
    if value not in (True, False):
        raise OptionError(f"{name} must be True or False, not {value!r}")
    return value


cdef str text_option(str name, value):
    if not isinstance(value, str):
        raise OptionError(f"{name} must be a str, not {value!r}")
    # A lone surrogate could not be written to a message.
    return value.encode(errors="backslashreplace").decode()
