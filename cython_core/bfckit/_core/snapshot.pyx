"""A copy of a pool as columns, taken under its lock."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdlib cimport free, malloc

from bfckit._core.chunks cimport GAP, NIL, Chunk, Slot, is_hole
from bfckit._core.history cimport HISTORY_LENGTH, Note, in_use_after, note_of
from bfckit._core.holes cimport largest_hole
from bfckit._core.pool cimport regions_of


cdef Totals totals_of(const Pool* pool) noexcept nogil:
    return Totals(
        pool_bytes=pool.pool_bytes,
        in_use_bytes=pool.in_use_bytes,
        largest_free_bytes=largest_hole(&pool.holes, pool.store.chunks),
        chunk_count=pool.store.count,
        peak_bytes=pool.peak_in_use_bytes,
        peak_pool_bytes=pool.peak_pool_bytes,
        largest_allocation_bytes=pool.largest_allocation,
        allocation_count=pool.last_allocation_id - pool.ids_before_clear,
        last_allocation_id=pool.last_allocation_id,
        regions_added=pool.regions_added,
    )


cdef bint is_unchanged(const Pool* pool, const Totals* totals) noexcept nogil:
    """Tell whether the chunks are as they were. Without allocations or new regions, the rest only falls."""
    return (
        pool.last_allocation_id == totals.last_allocation_id
        and pool.regions_added == totals.regions_added
        and pool.in_use_bytes == totals.in_use_bytes
        and pool.store.count == totals.chunk_count
    )


cdef void clear_capture(Capture* capture) noexcept nogil:
    free(capture.words)
    capture.words = NULL


cdef bint capture_pool(Capture* capture, const Pool* pool, bint has_counts, const History* history) noexcept nogil:
    """Fill an empty capture. Return false if the host has no memory for it."""
    capture.totals = totals_of(pool)
    capture.has_counts = has_counts
    capture.has_history = history != NULL
    capture.region_count = pool.regions.length
    capture.action_count = min(history.action_count, <uint64_t>HISTORY_LENGTH) if history != NULL else 0
    capture.central_gap_address = 0
    cdef size_t chunk_words = pool.store.count * <size_t>(3 + has_counts + 3 * capture.has_history)
    capture.word_count = chunk_words + 2 * (capture.region_count + capture.action_count)
    capture.words = <uint64_t*>malloc((capture.word_count + 1) * sizeof(uint64_t))
    if capture.words == NULL:
        return False

    cdef uint64_t* row = capture.words
    cdef uint64_t* region_row = capture.words + chunk_words
    cdef size_t region
    cdef Slot slot
    for region in range(capture.region_count):
        region_row[region] = regions_of(pool)[region].address
        region_row[region + capture.region_count] = regions_of(pool)[region].size
        slot = regions_of(pool)[region].first
        while slot != NIL:
            write_chunk(capture, row, &pool.store.chunks[slot], note_of(history, slot) if history else NULL)
            row += 1
            slot = pool.store.chunks[slot].above

    row = region_row + 2 * capture.region_count
    cdef size_t action
    for action in range(capture.action_count):
        row[action] = history.action_count - capture.action_count + action + 1
        row[action + capture.action_count] = in_use_after(history, row[action])[0]
    return True


cdef inline void write_chunk(Capture* capture, uint64_t* row, const Chunk* chunk, const Note* note) noexcept nogil:
    cdef size_t stride = capture.totals.chunk_count
    cdef bint in_use = not is_hole(chunk)
    row[0] = chunk.address
    row[stride] = chunk.size
    row[2 * stride] = chunk.requested_size if in_use else 0
    row += 3 * stride
    if chunk.side == GAP:
        capture.central_gap_address = chunk.address
    if capture.has_counts:
        row[0] = 0 if in_use else chunk.freed_at
        row += stride
    if note != NULL:
        row[0] = note.annotation.name_code if in_use else -1
        row[stride] = note.annotation.step_id if in_use else 0
        row[2 * stride] = note.action_count if in_use else 0


@cython.final
cdef class Snapshot:
    """Owns a capture, and lends its columns out as read-only buffers of 64-bit words."""

    def __dealloc__(self):
        clear_capture(&self.capture)

    def __getbuffer__(self, Py_buffer* view, int flags):
        if self.capture.words == NULL:
            raise BufferError("the snapshot has only totals")
        PyBuffer_FillInfo(view, self, self.capture.words, self.capture.word_count * sizeof(uint64_t), True, flags)

    @property
    def totals(self):
        return self.capture.totals

    @property
    def has_chunks(self):
        return self.capture.words != NULL

    @property
    def central_gap_address(self):
        return self.capture.central_gap_address or None

    def columns(self):
        """Return the columns by name. A hole's `requested_size` is 0."""
        names = ["address", "size", "requested_size"]
        if self.capture.has_counts:
            names += ["freed_at_count"]
        if self.capture.has_history:
            names += ["name_code", "step_id", "action_count"]
        lengths = dict.fromkeys(names, self.capture.totals.chunk_count)
        lengths |= dict.fromkeys(["region_address", "region_size"], self.capture.region_count)
        lengths |= dict.fromkeys(["history_action_count", "history_in_use_bytes"], self.capture.action_count)

        rest = memoryview(self)
        columns = {}
        for name, length in lengths.items():
            columns[name], rest = rest[:length * sizeof(uint64_t)], rest[length * sizeof(uint64_t):]
        return columns
