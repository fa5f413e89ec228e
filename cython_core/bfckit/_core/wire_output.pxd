"""Writing protobuf's wire format. Each function returns the end of what it wrote."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memmove


cdef inline uint8_t* put_varint(uint8_t* at, uint64_t value) noexcept:
    while value >= 0x80:
        at[0] = <uint8_t>(value | 0x80)
        at += 1
        value >>= 7
    at[0] = <uint8_t>value
    return at + 1


cdef inline uint8_t* put_number(uint8_t* at, uint8_t tag, uint64_t value) noexcept:
    if value == 0:
        return at
    at[0] = tag
    return put_varint(at + 1, value)


cdef inline uint8_t* close_message(uint8_t* start, uint8_t tag, uint8_t* end) noexcept:
    """Put the tag and length before a body that was written from `start + 2`."""
    cdef size_t length = end - start - 2
    cdef uint8_t prefix[10]
    cdef size_t prefix_length
    start[0] = tag
    if length < 0x80:
        start[1] = <uint8_t>length
        return end
    prefix_length = put_varint(prefix, length) - <uint8_t*>prefix
    memmove(start + 1 + prefix_length, start + 2, length)
    memcpy(start + 1, prefix, prefix_length)
    return end + prefix_length - 1
