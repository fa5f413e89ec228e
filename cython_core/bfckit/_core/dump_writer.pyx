"""From columns straight to the bytes of a `MemoryDump`, field for field as TensorFlow writes them."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from bfckit._core.column cimport Column, column_of, heed_interrupt, zeros
from bfckit._core.dump_format cimport (
    CHUNK_ACTION_COUNT, CHUNK_ADDRESS, CHUNK_BIN, CHUNK_FREED_AT_COUNT, CHUNK_IN_USE, CHUNK_OP_NAME,
    CHUNK_REQUESTED_SIZE, CHUNK_SIZE, CHUNK_STEP_ID, DUMP_ALLOCATOR_NAME, DUMP_BIN_SUMMARY, DUMP_CHUNK,
    DUMP_SNAP_SHOT, DUMP_STATS, NO_BIN, SNAP_SHOT_NUMBERS, STATS_FRAGMENTATION_METRIC, STATS_NUMBERS,
    SUMMARY_NUMBERS, bin_of,
)
from bfckit._core.wire cimport VARINT
from bfckit._core.wire_output cimport close_message, put_number

import io

from bfckit._core.errors import InputError

cdef enum:
    BLOCK_BYTES = 1 << 16
    LONGEST_RECORD = 128  # without its text


cdef inline uint8_t* put_numbers(uint8_t* at, const uint64_t* numbers, int count) noexcept:
    cdef int index
    for index in range(count):
        at = put_number(at, (index + 1) << 3 | VARINT, numbers[index])
    return at


cdef inline uint8_t* put_bytes(uint8_t* at, bytes value) except NULL:
    memcpy(at, <const char*>value, len(value))
    return at + len(value)


cdef inline uint8_t* put_text(uint8_t* at, uint8_t tag, bytes text) except NULL:
    return put_bytes(put_number(at, tag, len(text)), text)


@cython.final
cdef class _Writer:
    """Fills a block that stays in cache, with room past `full` for one more record."""

    cdef object output
    cdef Column block
    cdef uint8_t* at
    cdef uint8_t* full

    def __init__(self, Py_ssize_t longest_text):
        self.output = io.BytesIO()
        self.block = zeros(BLOCK_BYTES + LONGEST_RECORD + longest_text, "uint8")
        self.at = <uint8_t*>self.block.data
        self.full = self.at + BLOCK_BYTES

    cdef int flush(self) except -1:
        self.output.write(self.block.array[:self.at - <uint8_t*>self.block.data])
        self.at = <uint8_t*>self.block.data
        return 0

    cdef inline int advance(self, uint8_t* at) except -1:
        self.at = at
        return self.flush() if at >= self.full else 0

    cdef int write_table(self, uint8_t tag, table, int width) except -1:
        cdef Column numbers = column_of(table.reshape(-1), "int64", len(table) * width)
        cdef Py_ssize_t row
        cdef uint8_t* end
        for row in range(len(table)):
            end = put_numbers(self.at + 2, <uint64_t*>numbers.data + row * width, width)
            self.advance(close_message(self.at, tag, end))
        return 0

    cdef int write_chunks(self, dict chunks, list op_names, Py_ssize_t gap_row) except -1:
        cdef Py_ssize_t row, count = len(chunks["size"])
        cdef Column address = column_of(chunks["address"], "uint64", count)
        cdef Column size = column_of(chunks["size"], "int64", count)
        cdef Column in_use = column_of(chunks["in_use"], "bool", count)
        cdef Column requested_size = column_of(chunks["requested_size"], "int64", count)
        cdef Column op_code = optional_column(chunks["op_name"], "int32", count)
        cdef Column freed_at_count = optional_column(chunks["freed_at_count"], "uint64", count)
        cdef Column action_count = optional_column(chunks["action_count"], "uint64", count)
        cdef Column step_id = optional_column(chunks["step_id"], "uint64", count)
        cdef uint8_t* at
        cdef bint is_used
        cdef int32_t code
        for row in range(count):
            heed_interrupt(row)
            is_used = (<uint8_t*>in_use.data)[row] != 0
            at = put_cell(self.at + 2, CHUNK_ADDRESS, address, row)
            at = put_cell(at, CHUNK_SIZE, size, row)
            if is_used:
                at = put_cell(at, CHUNK_REQUESTED_SIZE, requested_size, row)
            if is_used or row == gap_row:
                at = put_number(at, CHUNK_BIN, <uint64_t><int64_t>NO_BIN)
            else:
                at = put_number(at, CHUNK_BIN, bin_of((<int64_t*>size.data)[row]))
            code = -1 if op_code is None else (<int32_t*>op_code.data)[row]
            if code >= len(op_names):
                raise InputError(f"chunk {row} has op code {code}, but there are {len(op_names)} op names")
            if code >= 0:
                at = put_text(at, CHUNK_OP_NAME, op_names[code])
            at = put_cell(at, CHUNK_FREED_AT_COUNT, freed_at_count, row)
            at = put_cell(at, CHUNK_ACTION_COUNT, action_count, row)
            at = put_number(at, CHUNK_IN_USE, is_used)
            at = put_cell(at, CHUNK_STEP_ID, step_id, row)
            self.advance(close_message(self.at, DUMP_CHUNK, at))
        return 0

    cdef int write_stats(self, stats, bytes fragmentation) except -1:
        cdef Column numbers = column_of(stats, "int64", STATS_NUMBERS)
        cdef uint8_t* at = put_numbers(self.at + 2, <uint64_t*>numbers.data, STATS_NUMBERS)
        if any(fragmentation):
            at[0] = STATS_FRAGMENTATION_METRIC
            at = put_bytes(at + 1, fragmentation[:4])
        return self.advance(close_message(self.at, DUMP_STATS, at))


cdef Column optional_column(values, str dtype, Py_ssize_t length):
    return None if values is None else column_of(values, dtype, length)


cdef inline uint8_t* put_cell(uint8_t* at, uint8_t tag, Column column, Py_ssize_t row) noexcept:
    return at if column is None else put_number(at, tag, (<uint64_t*>column.data)[row])


def write_dump(
    *, str allocator_name not None, dict chunks not None, op_names, Py_ssize_t gap_row, summaries,
    snap_shots, stats, bytes fragmentation not None,
):
    """The reverse of `scan_dump`. `fragmentation` is a little-endian float, which keeps the sign of a NaN."""
    cdef bytes name = allocator_name.encode()
    cdef list encoded_op_names = [str.encode(op_name) for op_name in op_names]
    cdef _Writer writer = _Writer(max(map(len, [name, *encoded_op_names])))
    writer.advance(put_text(writer.at, DUMP_ALLOCATOR_NAME, name))
    writer.write_table(DUMP_BIN_SUMMARY, summaries, SUMMARY_NUMBERS)
    writer.write_chunks(chunks, encoded_op_names, gap_row)
    writer.write_table(DUMP_SNAP_SHOT, snap_shots, SNAP_SHOT_NUMBERS)
    writer.write_stats(stats, fragmentation)
    writer.flush()
    return writer.output.getvalue()
