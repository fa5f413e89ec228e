"""From the bytes of a `MemoryDump` straight to columns."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcmp

from bfckit._core.column cimport Column, heed_interrupt, zeros
from bfckit._core.dump_format cimport (
    CHUNK_ACTION_COUNT, CHUNK_ADDRESS, CHUNK_BIN, CHUNK_FREED_AT_COUNT, CHUNK_IN_USE, CHUNK_OP_NAME,
    CHUNK_REQUESTED_SIZE, CHUNK_SIZE, CHUNK_STEP_ID, DUMP_ALLOCATOR_NAME, DUMP_BIN_SUMMARY, DUMP_CHUNK,
    DUMP_SNAP_SHOT, DUMP_STATS, NO_BIN, SNAP_SHOT_NUMBERS, STATS_NUMBERS, SUMMARY_NUMBERS,
)
from bfckit._core.wire cimport VARINT, Field, Span, next_field, scan, span_of, take_number, text_of

from bfckit._core.errors import InputError

cdef enum:
    LONGEST_NUMBER = 11  # with its tag
    USED_TAIL_BYTES = 13


cdef struct Chunk:
    uint64_t address
    uint64_t size
    uint64_t requested_size
    uint64_t freed_at_count
    uint64_t action_count
    uint64_t step_id
    uint64_t bin
    uint64_t in_use
    int32_t op_code


cdef struct Columns:
    uint64_t* address
    uint64_t* size
    uint64_t* requested_size
    uint8_t* in_use


cdef int read_numbers(Span span, uint64_t* numbers, unsigned int count) except -1:
    """Merge in a message whose fields 1 to `count` are whole numbers."""
    cdef Field field
    while next_field(&span, &field):
        if field.tag & 7 == VARINT and field.tag >> 3 <= count:
            numbers[(field.tag >> 3) - 1] = field.value
    return 0


cdef inline bint is_short_chunk(const uint8_t* start) noexcept:
    return start[0] == DUMP_CHUNK and start[1] < 0x80


cdef inline const uint8_t* short_cut_end(const Span* dump) noexcept:
    """Before it, any short chunk is whole, and its fields may overrun it and be caught only afterwards."""
    return dump.end - min(dump.end - dump.at, 2 + 0x80 + 3 * LONGEST_NUMBER)


cdef inline const uint8_t* after_number(const uint8_t* at, uint8_t tag, uint64_t* value) noexcept:
    """With an end at a fixed distance, the compiler drops the checks for it."""
    cdef Span span = Span(at, at + LONGEST_NUMBER)
    value[0] = 0
    take_number(&span, tag, value)
    return span.at


cdef inline void store(Columns columns, Py_ssize_t row, const Chunk* chunk) noexcept:
    columns.address[row] = chunk.address
    columns.size[row] = chunk.size
    # A hole's requested size is left over from an earlier holder.
    columns.requested_size[row] = chunk.requested_size * chunk.in_use
    columns.in_use[row] = chunk.in_use


cdef Py_ssize_t skip_short_chunks(Span* dump) noexcept:
    """A short cut for counting: pass the chunks whose length takes one byte, and return how many."""
    cdef const uint8_t* start = dump.at
    cdef const uint8_t* last_start = short_cut_end(dump)
    cdef Py_ssize_t count = 0
    while start < last_start and is_short_chunk(start):
        start += 2 + start[1]
        count += 1
    dump.at = start
    return count


cdef Py_ssize_t read_usual_chunks(Span* dump, Columns columns, Py_ssize_t row) noexcept:
    """A short cut over chunks that are just as TensorFlow writes them. Return the row of the first other."""
    cdef const uint8_t* start = dump.at
    cdef const uint8_t* last_start = short_cut_end(dump)
    cdef const uint8_t* at
    cdef const uint8_t* end
    cdef const char* used_tail = b"\x20\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x40\x01"  # no bin, in use
    cdef Chunk chunk
    while start < last_start and is_short_chunk(start):
        end = start + 2 + start[1]
        at = after_number(start + 2, CHUNK_ADDRESS, &chunk.address)
        at = after_number(at, CHUNK_SIZE, &chunk.size)
        at = after_number(at, CHUNK_REQUESTED_SIZE, &chunk.requested_size)
        chunk.in_use = end - at == USED_TAIL_BYTES and memcmp(at, used_tail, USED_TAIL_BYTES) == 0
        # A hole ends with its bin, unless that is 0.
        if not chunk.in_use and at + 2 * (at[0] == CHUNK_BIN and at[1] < 0x80) != end:
            break
        store(columns, row, &chunk)
        row += 1
        start = end
    dump.at = start
    return row


@cython.final
cdef class _Scanner:
    cdef Py_ssize_t most_rows, chunk_count, summary_count, snap_shot_count
    cdef Column address, size, requested_size, in_use, summaries, snap_shots, stats
    cdef Column op_code, freed_at_count, action_count, step_id  # None until a chunk has one
    cdef dict op_codes
    cdef str allocator_name
    cdef Py_ssize_t unbinned_hole_count, unbinned_hole_row

    def __init__(self, Py_ssize_t most_rows):
        self.most_rows = most_rows
        self.op_codes = {"": -1}
        self.allocator_name = ""

    def __call__(self, Column data):
        self.count(span_of(data))
        self.address = zeros(self.chunk_count, "uint64")
        self.size = zeros(self.chunk_count, "int64")
        self.requested_size = zeros(self.chunk_count, "int64")
        self.in_use = zeros(self.chunk_count, "bool")
        self.summaries = zeros(self.summary_count * SUMMARY_NUMBERS, "int64")
        self.snap_shots = zeros(self.snap_shot_count * SNAP_SHOT_NUMBERS, "int64")
        self.read(span_of(data))
        return {
            "allocator_name": self.allocator_name,
            "chunks": self.chunk_columns(),
            "op_names": tuple(self.op_codes)[1:],
            "gap_row": self.unbinned_hole_row if self.unbinned_hole_count == 1 else -1,
            "summaries": self.summaries.array.reshape(-1, SUMMARY_NUMBERS),
            "snap_shots": self.snap_shots.array.reshape(-1, SNAP_SHOT_NUMBERS),
            "stats": None if self.stats is None else self.stats.array.tolist(),
        }

    cdef dict chunk_columns(self):
        columns = {
            "address": self.address,
            "size": self.size,
            "requested_size": self.requested_size,
            "in_use": self.in_use,
            "op_name": self.op_code,
            "freed_at_count": self.freed_at_count,
            "action_count": self.action_count,
            "step_id": self.step_id,
        }
        return {name: column.array for name, column in columns.items() if column is not None}

    cdef int count(self, Span span) except -1:
        cdef Field field
        cdef Py_ssize_t step = 0, chunks = 0, summaries = 0, snap_shots = 0
        while next_field(&span, &field):
            chunks += (field.tag == DUMP_CHUNK) + skip_short_chunks(&span)
            summaries += field.tag == DUMP_BIN_SUMMARY
            snap_shots += field.tag == DUMP_SNAP_SHOT
            step += 1
            heed_interrupt(step)
        if max(chunks, summaries, snap_shots) > self.most_rows:
            raise InputError(f"has more than {self.most_rows:,} chunks or other records, which is the limit")
        self.chunk_count, self.summary_count, self.snap_shot_count = chunks, summaries, snap_shots
        return 0

    cdef int read(self, Span span) except -1:
        cdef Field field
        cdef Py_ssize_t step = 0, row = 0, summary = 0, snap_shot = 0
        cdef Columns columns = Columns(
            <uint64_t*>self.address.data, <uint64_t*>self.size.data, <uint64_t*>self.requested_size.data,
            <uint8_t*>self.in_use.data,
        )
        while next_field(&span, &field):
            if field.tag == DUMP_CHUNK:
                self.read_chunk(field.body, columns, row)
                row = read_usual_chunks(&span, columns, row + 1)
            elif field.tag == DUMP_BIN_SUMMARY:
                read_numbers(field.body, <uint64_t*>self.summaries.data + summary, SUMMARY_NUMBERS)
                summary += SUMMARY_NUMBERS
            elif field.tag == DUMP_SNAP_SHOT:
                read_numbers(field.body, <uint64_t*>self.snap_shots.data + snap_shot, SNAP_SHOT_NUMBERS)
                snap_shot += SNAP_SHOT_NUMBERS
            elif field.tag == DUMP_STATS:
                if self.stats is None:
                    self.stats = zeros(STATS_NUMBERS, "int64")
                read_numbers(field.body, <uint64_t*>self.stats.data, STATS_NUMBERS)
            elif field.tag == DUMP_ALLOCATOR_NAME:
                self.allocator_name = text_of(field.body)
            step += 1
            heed_interrupt(step)
        return 0

    cdef inline int read_chunk(self, Span span, Columns columns, Py_ssize_t row) except -1:
        cdef Field field
        cdef Chunk chunk = Chunk(0, 0, 0, 0, 0, 0, 0, 0, op_code=-1)
        while next_field(&span, &field):
            if field.tag == CHUNK_ADDRESS:
                chunk.address = field.value
            elif field.tag == CHUNK_SIZE:
                chunk.size = field.value
            elif field.tag == CHUNK_REQUESTED_SIZE:
                chunk.requested_size = field.value
            elif field.tag == CHUNK_BIN:
                chunk.bin = field.value
            elif field.tag == CHUNK_IN_USE:
                chunk.in_use = field.value
            elif field.tag == CHUNK_FREED_AT_COUNT:
                chunk.freed_at_count = field.value
            elif field.tag == CHUNK_ACTION_COUNT:
                chunk.action_count = field.value
            elif field.tag == CHUNK_STEP_ID:
                chunk.step_id = field.value
            elif field.tag == CHUNK_OP_NAME:
                chunk.op_code = self.op_code_of(field.body)
        chunk.in_use = chunk.in_use != 0
        store(columns, row, &chunk)
        if (<int32_t>chunk.bin == NO_BIN) > <bint>chunk.in_use:
            self.unbinned_hole_count += 1
            self.unbinned_hole_row = row
        if chunk.freed_at_count | chunk.action_count | chunk.step_id or chunk.op_code >= 0:
            self.store_rare_fields(chunk, row)
        return 0

    cdef int32_t op_code_of(self, Span name) except -2:
        return self.op_codes.setdefault(text_of(name), len(self.op_codes) - 1)

    cdef int store_rare_fields(self, Chunk chunk, Py_ssize_t row) except -1:
        self.freed_at_count = self.with_value(self.freed_at_count, row, chunk.freed_at_count)
        self.action_count = self.with_value(self.action_count, row, chunk.action_count)
        self.step_id = self.with_value(self.step_id, row, chunk.step_id)
        if chunk.op_code >= 0:
            if self.op_code is None:
                self.op_code = zeros(self.chunk_count, "int32")
                self.op_code.array.fill(-1)
            (<int32_t*>self.op_code.data)[row] = chunk.op_code
        return 0

    cdef Column with_value(self, Column column, Py_ssize_t row, uint64_t value):
        if value:
            if column is None:
                column = zeros(self.chunk_count, "uint64")
            (<uint64_t*>column.data)[row] = value
        return column


def scan_dump(data, Py_ssize_t most_rows):
    """Return what a `MemoryDump` holds, in the order of the file. `data` must not change meanwhile."""
    return scan(_Scanner(most_rows), data)
