"""An adaptor that keeps all that a trace needs."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from bfckit._core.adaptor cimport Sizes
from bfckit._core.annotation cimport Annotation, current_annotation
from bfckit._core.chunks cimport Chunk
from bfckit._core.clock cimport now_ns


cdef struct Event:
    uint64_t address
    uint64_t requested_size
    uint64_t allocated_size
    int64_t time_ns
    uint64_t step_id
    int32_t name_code
    int32_t is_free


EVENT_FIELDS = [
    ("address", "u8"), ("requested_size", "i8"), ("allocated_size", "i8"), ("time_ns", "i8"), ("step_id", "i8"),
    ("name_code", "i4"), ("is_free", "i4"),
]


@cython.no_gc_clear
cdef class RecordingAllocator(Adaptor):
    """Records what is allocated through it."""

    def __cinit__(self):
        self.event_size = sizeof(Event)

    def __init__(self, allocator, *, max_events=10_000_000):
        super().__init__(allocator, max_events=max_events)

    def _read_events(self, bint partial):
        """Return the events, each laid out as `EVENT_FIELDS` says."""
        cdef Sizes sizes
        return self.copy_events(&sizes, partial, False)

    cdef void write_event(self, void* event, const Chunk* chunk, bint is_free) noexcept nogil:
        cdef Annotation named = current_annotation()
        (<Event*>event)[0] = Event(
            chunk.address, chunk.requested_size, chunk.size, now_ns(), named.step_id, <int32_t>named.name_code, is_free
        )
