"""An adaptor that counts the bytes that pass through it."""

cimport cython
from libc.stdint cimport int64_t, uint8_t

from bfckit._core.adaptor cimport Sizes
from bfckit._core.chunks cimport Chunk
from bfckit._core.clock cimport now_micros
from bfckit._core.lock cimport unlock
from bfckit._core.wire_output cimport close_message, put_number


cdef struct Record:
    int64_t alloc_micros
    int64_t alloc_bytes


cdef enum:
    # The tags of `AllocatorMemoryUsed.allocation_records` and of its fields.
    USED_RECORD = 6 << 3 | 2
    RECORD_MICROS = 1 << 3
    RECORD_BYTES = 2 << 3
    LONGEST_RECORD = 24


@cython.no_gc_clear
cdef class TrackingAllocator(Adaptor):
    """Counts and records what is allocated through it."""

    def __cinit__(self):
        self.event_size = sizeof(Record)

    def get_sizes(self):
        """Return the total, peak and live bytes. The last two are 0 if sizes are not tracked."""
        self.lock_readable()
        cdef Sizes sizes = self.sizes
        unlock(&self.lock)
        return sizes.total_bytes, sizes.peak_bytes, sizes.live_bytes

    def _read_records(self, bint partial, bint hand_over):
        """Return the sizes, and the bytes of an `AllocatorMemoryUsed` that has only the records."""
        cdef Sizes sizes
        records = self.copy_events(&sizes, partial, hand_over)
        return (sizes.total_bytes, sizes.peak_bytes, sizes.live_bytes), encoded(records)

    cdef void write_event(self, void* event, const Chunk* chunk, bint is_free) noexcept nogil:
        (<Record*>event)[0] = Record(now_micros(&self.clock), -<int64_t>chunk.size if is_free else <int64_t>chunk.size)


cdef bytes encoded(bytes packed):
    cdef size_t count = len(packed) // sizeof(Record)
    cdef bytearray message = bytearray(count * LONGEST_RECORD)
    cdef uint8_t* at = message
    cdef uint8_t* end
    cdef Record record
    for record in (<Record*><char*>packed)[:count]:
        end = put_number(at + 2, RECORD_MICROS, record.alloc_micros)
        at = close_message(at, USED_RECORD, put_number(end, RECORD_BYTES, record.alloc_bytes))
    return (<uint8_t*>message)[:at - <uint8_t*>message]
