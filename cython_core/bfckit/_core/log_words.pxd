"""Reads words and numbers through line breaks and colour codes.

Each function takes a place in a text that ends with a zero byte, and returns the place after what it
read, or nowhere() if that is not there.
"""

from libc.stdint cimport uint8_t, uint64_t

ctypedef const uint8_t* Place

cdef enum:
    ESCAPE = 27
    LONGEST_ESCAPE = 32


cdef struct Size:
    uint64_t value
    uint64_t slack


cdef inline Place nowhere() noexcept:
    """NULL for a conditional expression, where a bare one would lose `const`."""
    return NULL


cdef inline uint8_t byte_before(Place at) noexcept:
    return (at - 1)[0]


cdef inline bint is_digit(uint8_t c) noexcept:
    return <uint8_t>(c - 48) < 10


cdef inline bint is_letter(uint8_t c) noexcept:
    return <uint8_t>((c | 32) - 97) < 26


cdef inline bint is_line_end(uint8_t c) noexcept:
    return c == b"\n" or c == b"\r"


cdef inline bint is_break(uint8_t c) noexcept:
    return is_line_end(c) or c == ESCAPE


cdef inline bint is_margin(uint8_t c) noexcept:
    """What may stand between the two halves of a wrapped line, once it is indented or quoted."""
    return is_line_end(c) or c in b" \t>#"


cdef inline Place skip_escape(Place at) noexcept:
    cdef Place last = at + LONGEST_ESCAPE
    at += 1
    while at < last and at[0] and not is_letter(at[0]):
        at += 1
    return at + is_letter(at[0])


cdef inline Place skip_breaks(Place at) noexcept:
    """Skip what may stand inside a word."""
    while is_break(at[0]):
        if at[0] == ESCAPE:
            at = skip_escape(at)
        else:
            while is_margin(at[0]):
                at += 1
    return at


cdef inline Place skip_blanks(Place at) noexcept:
    """Skip spaces, colour codes and JSON's escaped tabs, and stay on the line."""
    while True:
        if at[0] == b" " or at[0] == b"\t":
            at += 1
        elif at[0] == ESCAPE:
            at = skip_escape(at)
        elif (at[0] == 0xC2 and at[1] == 0xA0) or (at[0] == b"\\" and at[1] == b"t"):
            at += 2
        else:
            return at


cdef inline Place skip_space(Place at) noexcept:
    at = skip_blanks(at)
    while is_line_end(at[0]):
        at = skip_blanks(skip_breaks(at))
    return at


cdef inline Place take_words(Place at, const char* words) noexcept:
    """Match `words` up to their end or a `%`. A space stands for any white space, or none."""
    while words[0] and words[0] != b"%":
        if words[0] == b" ":
            at = skip_space(at)
        else:
            if at[0] != <uint8_t>words[0]:
                at = skip_breaks(at)
                if at[0] != <uint8_t>words[0]:
                    return NULL
            at += 1
        words += 1
    return at


cdef inline Place take_digits(Place at, uint64_t* number) noexcept:
    """Append digits to `number`, which stops growing once it is more than any size."""
    while is_digit(at[0]):
        if not is_too_large(number[0]):
            number[0] = number[0] * 10 + (at[0] - 48)
        at += 1
    return at


cdef inline bint is_too_large(uint64_t number) noexcept:
    return number >> 56 != 0


cdef inline Place take_number(Place at, uint64_t* number) noexcept:
    """Read a number that words must follow: they prove that it is whole."""
    cdef Place after = skip_breaks(at)
    if not is_digit(after[0]):
        return NULL
    number[0] = 0
    while is_digit(after[0]):
        at = take_digits(after, number)
        after = skip_breaks(at)
    return at


cdef inline Place take_last_number(Place at, uint64_t* number) noexcept:
    """Read a number that ends a message. It goes on in the next line only if that holds nothing else."""
    cdef Place after
    cdef uint64_t longer
    if not is_digit(at[0]):
        return NULL
    number[0] = 0
    at = take_digits(at, number)
    after = skip_breaks(at)
    if is_digit(after[0]):
        longer = number[0]
        after = take_digits(after, &longer)
        if is_line_end(skip_blanks(after)[0]):
            at = after
            number[0] = longer
        elif skip_blanks(after)[0] == 0:
            return NULL
    # At the end of the text, or before an ellipsis or a fraction, it may be half a number.
    return nowhere() if at[0] == b"." or at[0] == 0xE2 or skip_space(at)[0] == 0 else at


cdef inline Place take_address(Place at, uint64_t* address) noexcept:
    cdef Place after = take_words(at, "0x")
    cdef int count = 0
    at = after if after else at
    address[0] = 0
    while True:
        after = skip_breaks(at)
        if is_digit(after[0]):
            address[0] = address[0] << 4 | <uint64_t>(after[0] - 48)
        elif <uint8_t>((after[0] | 32) - 97) < 6:
            address[0] = address[0] << 4 | <uint64_t>((after[0] | 32) - 87)
        else:
            return at if 0 < count <= 16 else nowhere()
        at = after + 1
        count += 1


cdef inline Place take_human_size(Place at, Size* size) noexcept:
    """Read a size such as `512B` or `4,52GiB`, and how far from the truth it can be."""
    cdef uint64_t whole, decimals = 0, scale = 1, unit = 1024
    cdef const char* prefix = "KMGTP"
    at = take_number(at, &whole)
    if not at or is_too_large(whole):
        return NULL
    at = skip_breaks(at)
    if at[0] == b"B" and not is_letter(at[1]):
        size[0] = Size(whole, 0)
        return at + 1
    if at[0] in b".,":
        at = skip_breaks(at + 1)
        while is_digit(at[0]) and scale < 1000:
            decimals, scale = decimals * 10 + (at[0] - 48), scale * 10
            at = skip_breaks(at + 1)
    while prefix[0] and <uint8_t>prefix[0] != at[0]:
        prefix, unit = prefix + 1, unit << 10
    if not prefix[0] or whole > (<uint64_t>1 << 60) // unit:
        return NULL
    # TensorFlow drops what is below the next smaller unit before it rounds.
    size[0] = Size(whole * unit + decimals * unit // scale, unit // (2 * scale) + unit // 1024 + 1)
    return take_words(at + 1, "iB")
