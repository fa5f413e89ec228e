"""Columns as rows of text or of protobuf, by a template of pieces that is filled once for each row."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from cpython.conversion cimport PyOS_double_to_string
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, strlen

from bfckit._core.wire_output cimport close_message, put_varint


cpdef enum Style:
    TEXT  # The one text.
    CHOICE  # The text whose index is the value.
    SIGNED
    UNSIGNED
    HEXADECIMAL
    REAL  # The shortest decimal that reads back as the same double; nothing for NaN.
    VARINT
    OPEN  # Starts a nested message.
    CLOSE  # Ends it. The one text is its tag, of one byte.


cdef enum:
    MOST_PIECES = 256
    # No number, and no tag with a length, is longer.
    NUMBER_BYTES = 32
    BLOCK_BYTES = 1 << 20


cdef class RowWriter:
    """Iterates over blocks of whole rows. A piece is a style, a column of 64-bit values or None, and texts."""

    cdef Py_ssize_t row, row_count, piece_count
    cdef Style styles[MOST_PIECES]
    cdef const uint64_t* values[MOST_PIECES]
    cdef list texts, columns
    cdef uint8_t* block

    def __cinit__(self, pieces, Py_ssize_t row_count):
        cdef const uint64_t[::1] column
        cdef Py_ssize_t index, depth = 0
        cdef size_t longest_row = 0
        self.texts, self.columns, self.row_count = [], [], row_count
        for index, (style, values, texts) in enumerate(pieces):
            texts = tuple([bytes(memoryview(text)) for text in texts])
            depth += (style == OPEN) - (style == CLOSE)
            if index == MOST_PIECES or depth < 0 or not TEXT <= style <= CLOSE:
                raise ValueError(f"piece {index} does not fit the template")
            if style in (TEXT, CLOSE) and len(texts) != 1:
                raise ValueError(f"piece {index} needs one text")
            if style not in (TEXT, OPEN, CLOSE):
                column = values
                if column.shape[0] != row_count:
                    raise ValueError(f"a column has {column.shape[0]:,} rows instead of {row_count:,}")
                self.columns.append(column)
                self.values[index] = &column[0]
            self.styles[index] = style
            self.texts.append(texts)
            longest_row += NUMBER_BYTES + max(map(len, texts), default=0)
        self.piece_count = len(self.texts)
        self.block = <uint8_t*>PyMem_Malloc(BLOCK_BYTES + longest_row)
        if self.block == NULL:
            raise MemoryError()

    def __dealloc__(self):
        PyMem_Free(self.block)

    def __iter__(self):
        return self

    def __next__(self):
        cdef uint8_t* at = self.block
        if self.row >= self.row_count:
            raise StopIteration
        while self.row < self.row_count and at - self.block < BLOCK_BYTES:
            at = self.put_row(at)
            self.row += 1
        return PyBytes_FromStringAndSize(<char*>self.block, at - self.block)

    cdef uint8_t* put_row(self, uint8_t* at) except NULL:
        cdef uint8_t* opened[MOST_PIECES]
        cdef Py_ssize_t index, depth = 0
        cdef uint64_t value
        cdef Style style
        for index in range(self.piece_count):
            style = self.styles[index]
            value = self.values[index][self.row] if self.values[index] else 0
            if style == TEXT or style == CHOICE:
                at = put_choice(at, <tuple>self.texts[index], value)
            elif style == VARINT:
                at = put_varint(at, value)
            elif style == OPEN:
                opened[depth] = at
                depth += 1
                at += 2
            elif style == CLOSE:
                depth -= 1
                at = close_message(opened[depth], PyBytes_AS_STRING((<tuple>self.texts[index])[0])[0], at)
            elif style == HEXADECIMAL:
                at = put_digits(at, value, 16)
            elif style == REAL:
                at = put_real(at, value)
            elif style == SIGNED and <int64_t>value < 0:
                at[0] = c"-"
                at = put_digits(at + 1, ~value + 1, 10)
            else:
                at = put_digits(at, value, 10)
        return at


cdef inline uint8_t* put_choice(uint8_t* at, tuple texts, uint64_t choice) except NULL:
    if choice >= <uint64_t>len(texts):
        raise ValueError(f"there is no text number {choice}")
    text = texts[choice]
    memcpy(at, PyBytes_AS_STRING(text), PyBytes_GET_SIZE(text))
    return at + PyBytes_GET_SIZE(text)


cdef inline uint8_t* put_digits(uint8_t* at, uint64_t value, uint64_t base) noexcept:
    cdef const char* symbols = b"0123456789abcdef"
    cdef char digits[20]
    cdef int first = 20
    while value or first == 20:
        first -= 1
        digits[first] = symbols[value % base]
        value //= base
    memcpy(at, digits + first, 20 - first)
    return at + 20 - first


cdef uint8_t* put_real(uint8_t* at, uint64_t bits) except NULL:
    cdef double value
    memcpy(&value, &bits, sizeof(value))
    if value != value:
        return at
    cdef char* text = PyOS_double_to_string(value, c"r", 0, 0, NULL)
    cdef size_t length = strlen(text)
    memcpy(at, text, length)
    PyMem_Free(text)
    return at + length
