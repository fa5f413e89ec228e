from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport Slot
from bfckit._core.placement cimport Request
from bfckit._core.pool cimport Pool
from bfckit._core.vector cimport Vector


cdef struct Timing:
    uint64_t count  # The latest count that a free took.
    uint64_t safe_frontier
    Vector queue  # Of Slot. An entry may be stale: its chunk in use again, or merged away.
    Vector due  # Scratch space for a pass over the queue.
    uint64_t longest_run  # No run of neighbouring holes was longer at `longest_run_stamp`.
    uint64_t longest_run_stamp


cdef bint reserve_queue(Timing* timing, const Pool* pool) noexcept nogil
cdef void close_timing(Timing* timing) noexcept nogil
cdef void queue_freed(Timing* timing, Pool* pool, Slot slot) noexcept nogil
cdef void merge_safe_holes(Timing* timing, Pool* pool) noexcept nogil
cdef bint force_merge_queued(Timing* timing, Pool* pool, uint64_t wanted) noexcept nogil
cdef bint force_merge_run(Timing* timing, Pool* pool, const Request* request) noexcept nogil
