"""Matches one message of a log against a template: words, and these fields.

%d  a whole number              %w  a word, up to the words that follow
%h  a human size and its slack  %t  the same, but it may have spaces
%s  either, as a size           %>  the raw text that follows; it is not consumed
%c  the number before it all    %<  the raw text before it all
%$  no value: the line ends, or a wide gap follows
"""

from libc.stdint cimport uint64_t
from libc.string cimport strchr

from bfckit._core.log_words cimport (
    Place, Size, byte_before, is_digit, is_line_end, is_margin, is_too_large, nowhere, skip_blanks,
    skip_breaks, take_human_size, take_last_number, take_number, take_words,
)


cdef inline str text_between(Place start, Place end):
    return (<const char*>start)[:end - start].decode("utf-8", "replace")


cdef Place take_text(Place at, const char* words, bint has_spaces, list values) except? NULL:
    cdef char[LONGEST_FIELD] text
    cdef Place last = at + LONGEST_FIELD
    cdef Py_ssize_t length = 0
    while not take_words(at, words):
        # One space after a break is the text's own, and more are an indentation.
        keeps_space = has_spaces and is_line_end(at[0]) and at[1] == b" " and not is_margin(at[2])
        at = at + 1 if keeps_space else skip_breaks(at)
        if at >= last or not at[0] or (at[0] == b" " and not has_spaces):
            return NULL
        text[length] = <char>at[0]
        length, at = length + 1, at + 1
    values.append(text_between(<Place>text, <Place>text + length))
    return at


cdef uint64_t number_before(Place at) noexcept:
    cdef uint64_t number = 0, scale = 1
    cdef Place first = at - 64
    cdef bint may_go_on = True
    while at > first and may_go_on:
        may_go_on = scale == 1
        while at > first and is_margin(byte_before(at)):
            at -= 1
            may_go_on |= is_line_end(at[0])
        may_go_on &= is_digit(byte_before(at))
        while may_go_on and at > first and is_digit(byte_before(at)):
            at -= 1
            number, scale = number + scale * (at[0] - 48), scale * 10
    return number


cdef Place take_field(Place start, Place at, const char* field, list values) except? NULL:
    cdef Size size = Size(0, 0)
    cdef Place edge
    cdef char kind = field[1]
    if kind == b"w" or kind == b"t":
        return take_text(at, field + 2, kind == b"t", values)
    if kind == b"$":
        edge = skip_blanks(at)
        return at if edge > at + 1 or is_line_end(edge[0]) or not edge[0] else nowhere()
    if kind == b"c":
        values.append(number_before(start))
    elif kind == b"<":
        edge = start
        while edge > start - LOOK_BEHIND and byte_before(edge):
            edge -= 1
        values.append(text_between(edge, start))
    elif kind == b">":
        edge = at
        while edge < at + LONGEST_FIELD and edge[0]:
            edge += 1
        values.append(text_between(at, edge))
    else:
        edge = nowhere() if kind == b"d" else take_human_size(at, &size)
        if not edge and kind != b"h":
            size.slack = 0
            edge = take_number(at, &size.value) if field[2] else take_last_number(at, &size.value)
            edge = nowhere() if is_too_large(size.value) else edge
        values.append(<object>size.value if kind == b"d" else <object>(size.value, size.slack))
        return edge
    return at


cdef Place match_template(Place start, const char* template, list values) except? NULL:
    """Append the fields to `values`, and return the end of the message or NULL."""
    cdef Place at = take_words(start, template)
    cdef const char* field = strchr(template, b"%")
    while at and field:
        at = take_field(start, at, field, values)
        at = take_words(at, field + 2) if at else nowhere()
        field = strchr(field + 2, b"%")
    return at
