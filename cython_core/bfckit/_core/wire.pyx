"""The protobuf wire format, for the scanners. Their errors read on from the name of the file."""

from cpython.unicode cimport PyUnicode_DecodeUTF8

from bfckit._core.errors import InputError


class _Damage(Exception):
    """Carries a pointer up to `scan`, which alone knows where the file starts."""


cdef Span span_of(Column data) noexcept:
    return Span(<const uint8_t*>data.data, <const uint8_t*>data.data + data.view.len)


cdef int refuse(const uint8_t* position) except -1:
    raise _Damage(<size_t>position)


cdef str text_of(Span span):
    try:
        return PyUnicode_DecodeUTF8(<const char*>span.at, span.end - span.at, NULL)
    except UnicodeDecodeError:
        refuse(span.at)


cdef int check_text(Span span) except -1:
    cdef uint8_t bits = 0
    cdef Py_ssize_t index
    for index in range(span.end - span.at):
        bits |= span.at[index]
    if bits >= 0x80:
        text_of(span)
    return 0


cdef object scan(object scanner, object data):
    """Return `scanner(column)` on the bytes of a file, and give the offset of any damage that it meets."""
    cdef Column column = Column(data)
    try:
        return scanner(column)
    except _Damage as damage:
        offset = damage.args[0] - <size_t>column.data
    cdef Span rest = span_of(column)
    cdef const uint8_t* position = rest.at + <size_t>offset
    if _is_cut_at(rest, position):
        raise InputError(
            f"is cut short: it ends at byte {column.view.len:,}, "
            f"inside a field that starts at byte {offset:,}"
        )
    raise InputError(f"is damaged: there is no valid field at byte {offset:,}")


cdef bint _is_cut_at(Span span, const uint8_t* position) noexcept:
    """Whether an outermost field starts at `position` and runs past the end."""
    cdef Field field
    while span.at < position:
        if read_field(&span, &field) != READ:
            return False
    return span.at == position and read_field(&span, &field) == OVERRUN


def first_fields(data, Py_ssize_t count):
    """Return up to `count` fields as `(number, value)`: an int, or bytes as far as they are there."""
    cdef Column column = Column(data)
    cdef Span span = span_of(column)
    cdef Field field
    cdef Outcome outcome = READ
    fields = []
    while outcome == READ and len(fields) < count:
        outcome = read_field(&span, &field)
        if field.tag & 7 == BYTES and outcome != MALFORMED:
            fields.append((field.tag >> 3, field.body.at[:field.body.end - field.body.at]))
        elif outcome == READ:
            fields.append((field.tag >> 3, field.value))
    return fields
