"""From the bytes of a log to its messages. It knows no lines, so none can be too long.

Most of a long log is skipped by the phrase finder. Only the text near a rare phrase, and both ends of
the log, are tried byte by byte.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memmove, memset

from bfckit._core.chunk_line cimport ChunkRow, take_chunk_end, take_chunk_start
from bfckit._core.intrinsics cimport lowest_bit
from bfckit._core.log_grammar cimport BAR_GROUP, CHUNK_GROUP, Grammar, Template, groups_at
from bfckit._core.log_template cimport LONGEST_FIELD, LOOK_BEHIND, match_template
from bfckit._core.log_words cimport Place, byte_before, skip_breaks, take_words
from bfckit._core.vector cimport Vector, clear_vector, reserve_items

cdef enum:
    HEAD = 1 << 20  # tried in full, as is the tail that is held back
    HELD_BACK = 8 * LONGEST_FIELD  # more than the longest message
    NEARBY = 8192
    WINDOW = 16384  # searched for phrases and then for words, while it is in the fastest cache
    ZEROS = 64
    BAR_CELLS = 100

CHUNK_ROW_BYTES = sizeof(ChunkRow)


@cython.final
@cython.no_gc
cdef class Message:
    """`line` counts line feeds from 1, as grep does, and `offset` counts bytes. `lead` comes before it."""

    cdef readonly object kind
    cdef readonly list values
    cdef readonly int64_t line, offset
    cdef readonly bytes lead
    cdef bytes raw

    @property
    def text(self):
        """What the template matched."""
        return (self.raw or b"").decode("utf-8", "replace")


cdef inline bint is_bar_cell(uint8_t c) noexcept:
    return c in b"*x_"


cdef int64_t count_line_feeds(Place at, Place end) noexcept:
    """Counting in one byte lets the compiler use its widest instructions."""
    cdef int64_t total = 0
    cdef uint8_t count
    cdef Py_ssize_t index, length
    while at < end:
        length, count = min(end - at, 240), 0
        for index in range(length):
            count += at[index] == b"\n"
        total, at = total + count, at + length
    return total


@cython.final
cdef class LogScanner:
    """Chunks that follow one another, in the log and in memory, are one message: their rows and holders."""

    cdef Grammar grammar
    cdef readonly int64_t length
    # The text starts with what came before `scanned`, for the fields that look back.
    cdef Vector text, rows
    cdef int64_t text_offset, scanned, nearby_end, counted, line, chunks_end
    cdef uint64_t next_address
    cdef list messages
    cdef Message chunks
    cdef bint had_frequent

    def __cinit__(self, Grammar grammar not None):
        self.grammar, self.line, self.nearby_end = grammar, 1, HEAD
        self.text_offset = -2 * LOOK_BEHIND
        self.append(bytes(2 * LOOK_BEHIND))

    def __dealloc__(self):
        clear_vector(&self.text)
        clear_vector(&self.rows)

    def scan(self, bytes data not None, bint is_last=False):
        """Return the messages that `data` completes."""
        self.append(data)
        self.length += len(data)
        self.messages = []
        if is_last:
            self.nearby_end = self.length
        cdef int64_t stop = self.length if is_last else self.length - HELD_BACK
        while self.scanned < stop:
            if self.scanned < self.nearby_end:
                self.try_each_byte(min(stop, self.nearby_end))
            else:
                self.skip_to_phrase(min(stop, self.scanned + WINDOW))
        self.close_chunks()
        self.forget_scanned()
        return self.messages

    cdef inline Place place(self, int64_t offset) noexcept:
        return <Place>self.text.items + (offset - self.text_offset)

    cdef inline int64_t offset(self, Place at) noexcept:
        return self.text_offset + (at - <Place>self.text.items)

    cdef int append(self, bytes data) except -1:
        if not reserve_items(&self.text, self.text.length + len(data) + ZEROS, 1):
            raise MemoryError
        memcpy(<char*>self.text.items + self.text.length, <const char*>data, len(data))
        self.text.length += len(data)
        memset(<char*>self.text.items + self.text.length, 0, ZEROS)
        return 0

    cdef void forget_scanned(self) noexcept:
        cdef int64_t kept_from = self.scanned - 2 * LOOK_BEHIND
        self.line_at(self.scanned)
        self.text.length = self.length - kept_from
        memmove(self.text.items, self.place(kept_from), self.text.length)
        self.text_offset = kept_from

    cdef int64_t line_at(self, int64_t offset) noexcept:
        self.line += count_line_feeds(self.place(self.counted), self.place(offset))
        self.counted = offset
        return self.line

    cdef void skip_to_phrase(self, int64_t stop) noexcept:
        cdef Place found = self.grammar.finder.find(self.place(self.scanned), self.place(stop + LOOK_BEHIND))
        if found:
            self.scanned = max(self.scanned, self.offset(found) - LOOK_BEHIND)
            self.nearby_end = self.offset(found) + LOOK_BEHIND
        else:
            self.scanned = stop

    cdef int try_each_byte(self, int64_t stop) except -1:
        cdef Place after, at = self.place(self.scanned), end = self.place(stop)
        cdef Grammar grammar = self.grammar
        cdef uint64_t groups
        while at < end:
            groups, after = groups_at(grammar, at), NULL
            while groups and not after:
                after = self.try_group(at, lowest_bit(groups))
                groups &= groups - 1
            at = after if after else at + 1
        self.scanned = self.offset(at)
        return 0

    cdef inline Place try_group(self, Place at, unsigned int group) except? NULL:
        cdef Template template
        cdef Place after
        if group == CHUNK_GROUP:
            return self.try_chunk(at)
        if group == BAR_GROUP:
            return self.try_bar(at)
        for template in <list>self.grammar.groups[group]:
            if (template.is_frequent and self.had_frequent) or not take_words(at, template.text):
                continue
            values = []
            after = match_template(at, template.text, values)
            if after:
                self.add(template.kind, at, values).raw = (<const char*>at)[:after - at]
                self.had_frequent = template.is_frequent
                if template.is_rare:
                    self.nearby_end = max(self.nearby_end, self.offset(after) + NEARBY)
                return after
        return NULL

    cdef Place try_bar(self, Place start) except? NULL:
        cdef char[BAR_CELLS] cells
        cdef Place at = start
        cdef int count
        if is_bar_cell(byte_before(start)):
            return NULL
        for count in range(BAR_CELLS):
            at = skip_breaks(at)
            if not is_bar_cell(at[0]):
                return NULL
            cells[count] = <char>at[0]
            at += 1
        if is_bar_cell(at[0]):
            return NULL
        self.add(self.grammar.bar_kind, start, [cells[:BAR_CELLS].decode("ascii")])
        return at

    cdef Place try_chunk(self, Place start) except? NULL:
        cdef ChunkRow row
        cdef Place after, at = take_chunk_start(start, &row)
        if not at:
            return NULL
        if self.chunks is None or row.address != self.next_address:
            self.chunks = self.add(self.grammar.chunks_kind, start, [None, {}])
        self.next_address = row.address + row.size
        if take_words(at, " by op"):
            holder = []
            after = match_template(at, " by op %t action_count %d step %d ", holder)
            if after:
                at, self.chunks.values[1][self.rows.length] = after, holder
        at = take_chunk_end(at, &row)
        if not reserve_items(&self.rows, self.rows.length + 1, sizeof(ChunkRow)):
            raise MemoryError
        (<ChunkRow*>self.rows.items)[self.rows.length] = row
        self.rows.length += 1
        self.chunks_end = self.offset(at)
        self.nearby_end = max(self.nearby_end, self.chunks_end + NEARBY)
        return at

    cdef Message add(self, kind, Place start, list values):
        cdef Message message = Message.__new__(Message)
        self.close_chunks()
        message.kind, message.values, message.offset = kind, values, self.offset(start)
        message.line = self.line_at(message.offset)
        message.lead = (<const char*>start - LOOK_BEHIND)[:LOOK_BEHIND]
        self.messages.append(message)
        self.had_frequent = False
        return message

    cdef int close_chunks(self) except -1:
        """A message of chunks takes the offset of its end, so that no distance is counted across it."""
        if self.chunks is not None:
            self.chunks.values[0] = (<char*>self.rows.items)[:self.rows.length * sizeof(ChunkRow)]
            self.chunks.offset = self.chunks_end
            self.chunks, self.rows.length = None, 0
        return 0
