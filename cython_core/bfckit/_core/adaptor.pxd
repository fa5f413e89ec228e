from libc.stdint cimport int64_t, uint64_t

from bfckit._core.allocator cimport Allocator
from bfckit._core.chunks cimport Chunk, ChunkStore
from bfckit._core.fork_guard cimport ForkGuard
from bfckit._core.lock cimport SpinLock
from bfckit._core.vector cimport Vector


cdef struct Sizes:
    uint64_t total_bytes
    uint64_t peak_bytes
    uint64_t live_bytes


cdef class Adaptor(Allocator):
    cdef readonly Allocator allocator
    cdef readonly uint64_t max_events
    cdef size_t event_size
    cdef ForkGuard fork_guard

    # The lock guards all that follows.
    cdef SpinLock lock
    cdef bint handed_over
    cdef ChunkStore live
    cdef Vector events  # With room for the free of every live allocation.
    cdef readonly uint64_t dropped_events
    cdef readonly uint64_t failed_requests
    cdef Sizes sizes
    cdef int64_t last_allocation_id

    # What a subclass implements, besides setting `event_size`.
    cdef void write_event(self, void* event, const Chunk* chunk, bint is_free) noexcept nogil

    cdef int lock_readable(self) except -1
    cdef bytes copy_events(self, Sizes* sizes, bint partial, bint hand_over)
