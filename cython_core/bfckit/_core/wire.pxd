from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bfckit._core.column cimport Column

# A tag is `number << 3 | wire type`. Scanners match whole tags, so a known number with another wire type
# is skipped as an unknown field, which is what the protobuf runtime does.
cdef enum:
    VARINT = 0
    FIXED64 = 1
    BYTES = 2
    FIXED32 = 5

cdef enum Outcome:
    READ
    OVERRUN
    MALFORMED


cdef struct Span:
    const uint8_t* at
    const uint8_t* end


cdef struct Field:
    uint32_t tag
    uint64_t value  # of a number; the bits of a float
    Span body       # of a string or a message


cdef Span span_of(Column data) noexcept
cdef int refuse(const uint8_t* position) except -1
cdef str text_of(Span span)
cdef int check_text(Span span) except -1
cdef object scan(object scanner, object data)


cdef inline Outcome read_varint(Span* span, uint64_t* value, int most_bytes) noexcept:
    cdef const uint8_t* at = span.at
    cdef uint64_t total = 0
    cdef int index
    for index in range(most_bytes):  # a constant, so that the compiler unrolls the loop
        if at + index == span.end:
            return OVERRUN
        total |= <uint64_t>(at[index] & 0x7F) << (7 * index)
        if at[index] < 0x80:
            value[0] = total
            span.at = at + index + 1
            return READ
    return MALFORMED


cdef inline Outcome read_fixed(Span* span, uint64_t* value, int width) noexcept:
    cdef int index
    if span.end - span.at < width:
        return OVERRUN
    value[0] = 0
    for index in range(width):
        value[0] |= <uint64_t>span.at[index] << (8 * index)
    span.at += width
    return READ


cdef inline Outcome read_body(Span* span, Span* body) noexcept:
    """On an overrun, `body` is the part that is there."""
    cdef uint64_t length = 0
    cdef Outcome outcome = read_varint(span, &length, 5)
    body[0] = span[0]
    if outcome != READ:
        return outcome
    if length > <uint64_t>(span.end - span.at):
        return OVERRUN
    span.at += length
    body.end = span.at
    return READ


cdef inline Outcome read_field(Span* span, Field* field) noexcept:
    cdef uint64_t tag = 0
    cdef Outcome outcome = read_varint(span, &tag, 5)
    field[0] = Field(<uint32_t>tag, 0, Span(NULL, NULL))
    if outcome != READ:
        return outcome
    if tag < 8 or tag > 0xFFFFFFFFU:
        return MALFORMED
    if tag & 7 == VARINT:
        return read_varint(span, &field.value, 10)
    if tag & 7 == BYTES:
        return read_body(span, &field.body)
    if tag & 7 == FIXED64:
        return read_fixed(span, &field.value, 8)
    if tag & 7 == FIXED32:
        return read_fixed(span, &field.value, 4)
    return MALFORMED  # groups too: proto3 has none


cdef inline bint next_field(Span* span, Field* field) except -1:
    """Move on by one field of a message; false at its end."""
    cdef const uint8_t* start = span.at
    if start == span.end:
        return False
    if read_field(span, field) != READ:
        return refuse(start)
    return True


cdef inline void take_number(Span* span, uint8_t tag, uint64_t* value) noexcept:
    """A short cut: read the next field if it is the one expected, and leave all else to `next_field`."""
    cdef Span rest
    if span.at != span.end and span.at[0] == tag:
        rest = Span(span.at + 1, span.end)
        if read_varint(&rest, value, 10) == READ:
            span.at = rest.at
