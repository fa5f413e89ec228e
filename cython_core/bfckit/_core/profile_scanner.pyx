"""From the bytes of an `XSpace` straight to columns of its memory events. The rest is checked, not kept."""

cimport cython
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from bfckit._core cimport profile_format as tags
from bfckit._core.column cimport Column, heed_interrupt, zeros
from bfckit._core.int_map cimport IntMap, exchange, look_up
from bfckit._core.profile_metadata cimport Stat, double_of, read_metadata, read_stat, read_whole, real_of
from bfckit._core.wire cimport Field, Span, check_text, next_field, scan, span_of, text_of

from bfckit._core.errors import InputError

NUMBER_STATS = (
    "addr", "requested_bytes", "allocation_bytes", "bytes_allocated", "bytes_available", "bytes_reserved",
    "peak_bytes_in_use", "id",
)
TEXT_STATS = ("allocator_name", "tf_op", "shape", "data_type", "region_type")
# What only a recorder knows of its trace. bfckit stores these on the plane.
PLANE_STATS = ("failed_request_count", "allow_growth", "garbage_collection", "fragmentation_fraction")
EVENT_KINDS = {"MemoryDeallocation": 0, "MemoryAllocation": 1}

# These stats' names are the first texts of all, so the code of a stat's name says where its value goes.
cdef enum:
    NUMBER_COUNT = 8
    TEXT_COUNT = 5
    FRAGMENTATION = NUMBER_COUNT + TEXT_COUNT
    FIRST_PLANE_STAT = FRAGMENTATION + 1
    LAST_STAT = FRAGMENTATION + 4
    SHORTEST_USUAL_EVENT = 64


cdef struct Event:
    uint64_t numbers[NUMBER_COUNT]
    int32_t texts[TEXT_COUNT]
    double fragmentation
    uint64_t offset_ps
    uint16_t recorded  # a bit for each of `numbers`


@cython.final
cdef class _Scanner:
    cdef Py_ssize_t most_rows, count, capacity, step
    cdef dict columns, text_codes, plane_stats
    cdef list lines
    cdef IntMap event_kinds, stat_names, number_codes
    cdef uint64_t* numbers[NUMBER_COUNT]
    cdef int32_t* texts[TEXT_COUNT]
    cdef double* fragmentation
    cdef uint64_t* offset_ps
    cdef uint16_t* recorded
    cdef uint8_t* is_allocation

    def __init__(self, Py_ssize_t most_rows):
        self.most_rows = most_rows
        self.columns, self.plane_stats = {}, {}
        self.lines = []
        wanted = (*NUMBER_STATS, *TEXT_STATS, "fragmentation", *PLANE_STATS)
        self.text_codes = {name: code for code, name in enumerate(wanted)}
        self.number_codes = IntMap()

    def __call__(self, Column data):
        cdef Span span = span_of(data)
        cdef Field field
        self.reserve(data.view.len // SHORTEST_USUAL_EVENT + 1)
        while self.next(&span, &field):
            if field.tag == tags.SPACE_PLANE:
                self.read_names(field.body)
                self.read_lines(field.body)
            elif field.tag in (tags.SPACE_ERROR, tags.SPACE_WARNING, tags.SPACE_HOSTNAME):
                check_text(field.body)
        return {
            "columns": {name: column.array[:self.count] for name, column in self.columns.items()},
            "texts": tuple(self.text_codes),
            "lines": self.lines,
            "plane_stats": self.plane_stats,
        }

    cdef inline bint next(self, Span* span, Field* field) except -1:
        self.step += 1
        heed_interrupt(self.step)
        return next_field(span, field)

    cdef int reserve(self, Py_ssize_t capacity) except -1:
        cdef int index
        self.capacity = min(capacity, self.most_rows)
        if self.capacity <= self.count:
            raise InputError(f"has more than {self.most_rows:,} memory events, which is the limit")
        for index in range(NUMBER_COUNT):
            self.numbers[index] = <uint64_t*>self.enlarged(NUMBER_STATS[index], "int64")
        for index in range(TEXT_COUNT):
            self.texts[index] = <int32_t*>self.enlarged(TEXT_STATS[index], "int32")
        self.fragmentation = <double*>self.enlarged("fragmentation", "float64")
        self.offset_ps = <uint64_t*>self.enlarged("offset_ps", "int64")
        self.recorded = <uint16_t*>self.enlarged("recorded", "uint16")
        self.is_allocation = <uint8_t*>self.enlarged("is_allocation", "bool")
        return 0

    cdef void* enlarged(self, str name, str dtype) except NULL:
        cdef Column column = zeros(self.capacity, dtype)
        if self.count:
            column.array[:self.count] = self.columns[name].array
        self.columns[name] = column
        return column.data

    cdef int32_t code_of(self, str text) except -1:
        if len(self.text_codes) > self.most_rows + LAST_STAT:
            raise InputError(f"has more than {self.most_rows:,} different names, which is the limit")
        return self.text_codes.setdefault(text, len(self.text_codes))

    cdef int read_names(self, Span plane) except -1:
        """Metadata may follow the lines that use it, so it has a pass of its own."""
        cdef Field field
        cdef uint64_t key
        self.event_kinds, self.stat_names = IntMap(), IntMap()
        while self.next(&plane, &field):
            if field.tag == tags.PLANE_EVENT_METADATA:
                kind = EVENT_KINDS.get(read_metadata(field, &key), -1)
                if kind != -1 or look_up(self.event_kinds, key) != -1:
                    exchange(self.event_kinds, key, kind)
            elif field.tag == tags.PLANE_STAT_METADATA:
                name = read_metadata(field, &key)
                exchange(self.stat_names, key, self.code_of(name))
            elif field.tag == tags.PLANE_NAME:
                check_text(field.body)
        return 0

    cdef int read_lines(self, Span plane) except -1:
        cdef Field field
        cdef Stat stat
        cdef int64_t name
        while self.next(&plane, &field):
            if field.tag == tags.PLANE_LINE:
                self.read_line(field.body)
            elif field.tag == tags.PLANE_STAT:
                read_stat(field.body, &stat)
                name = look_up(self.stat_names, stat.metadata_id)
                if FIRST_PLANE_STAT <= name <= LAST_STAT:
                    self.plane_stats[PLANE_STATS[name - FIRST_PLANE_STAT]] = real_of(stat.value)
        return 0

    cdef int read_line(self, Span line) except -1:
        cdef Field field
        cdef int64_t timestamp_ns = 0
        cdef Py_ssize_t first_row = self.count
        while self.next(&line, &field):
            if field.tag == tags.LINE_EVENT:
                self.read_event(field.body)
            elif field.tag == tags.LINE_TIMESTAMP_NS:
                timestamp_ns = <int64_t>field.value
            elif field.tag in (tags.LINE_NAME, tags.LINE_DISPLAY_NAME):
                check_text(field.body)
        if self.count > first_row:
            self.lines.append((timestamp_ns, self.count - first_row))
        return 0

    cdef int read_event(self, Span span) except -1:
        cdef Field field
        cdef Stat stat
        cdef Event event
        cdef uint64_t metadata_id = 0
        cdef int64_t kind
        cdef int index
        event.offset_ps = event.recorded = 0
        event.fragmentation = NAN
        for index in range(NUMBER_COUNT):
            event.numbers[index] = 0
        for index in range(TEXT_COUNT):
            event.texts[index] = -1
        # The id may come last, so stats are gathered before it is known that they are wanted.
        while next_field(&span, &field):
            if field.tag == tags.EVENT_STAT:
                read_stat(field.body, &stat)
                self.gather(&event, look_up(self.stat_names, stat.metadata_id), stat.value)
            elif field.tag == tags.EVENT_METADATA_ID:
                metadata_id = field.value
            elif field.tag == tags.EVENT_OFFSET_PS:
                event.offset_ps = field.value
            elif field.tag == tags.EVENT_NUM_OCCURRENCES:
                event.offset_ps = 0  # the two share a oneof
        kind = look_up(self.event_kinds, metadata_id)
        return 0 if kind < 0 else self.store(&event, kind)

    cdef inline int gather(self, Event* event, int64_t name, Field value) except -1:
        if 0 <= name < NUMBER_COUNT:
            event.recorded &= ~(1 << name)
            event.recorded |= read_whole(value, &event.numbers[name]) << name
        elif NUMBER_COUNT <= name < FRAGMENTATION:
            event.texts[name - NUMBER_COUNT] = self.text_code(value)
        elif name == FRAGMENTATION:
            event.fragmentation = real_of(value)
        return 0

    cdef inline int32_t text_code(self, Field value) except -2:
        """The profiler stores any text that reads as a number as one, an op called "1" included."""
        cdef int64_t code = -1
        if value.tag == tags.STAT_REF:
            code = look_up(self.stat_names, value.value)
        elif value.tag == tags.STAT_INT64:
            code = look_up(self.number_codes, value.value)
        return <int32_t>code if code >= 0 else self.new_text_code(value)

    cdef int32_t new_text_code(self, Field value) except -2:
        cdef int32_t code = -1
        if value.tag == tags.STAT_STRING:
            code = self.code_of(text_of(value.body))
        elif value.tag == tags.STAT_INT64:
            code = self.code_of(str(<int64_t>value.value))
            exchange(self.number_codes, value.value, code)
        elif value.tag == tags.STAT_UINT64:
            code = self.code_of(str(value.value))
        elif value.tag == tags.STAT_DOUBLE:
            code = self.code_of(str(double_of(value.value)))
        return code

    cdef int store(self, Event* event, bint is_allocation) except -1:
        cdef Py_ssize_t row = self.count
        cdef int index
        if row == self.capacity:
            self.reserve(2 * row)
        for index in range(NUMBER_COUNT):
            self.numbers[index][row] = event.numbers[index]
        for index in range(TEXT_COUNT):
            self.texts[index][row] = event.texts[index]
        self.fragmentation[row] = event.fragmentation
        self.offset_ps[row] = event.offset_ps
        self.recorded[row] = event.recorded
        self.is_allocation[row] = is_allocation
        self.count += 1
        return 0


def scan_profile(data, Py_ssize_t most_rows):
    """Return the memory events in file order, and the start and event count of each line that has any."""
    return scan(_Scanner(most_rows), data)
