from libc.stdint cimport uint64_t

from bfckit._core.history cimport History
from bfckit._core.lock cimport SpinLock
from bfckit._core.pool cimport Pool
from bfckit._core.pool_options cimport PoolOptions
from bfckit._core.snapshot cimport Capture, Snapshot
from bfckit._core.timing cimport Timing


cdef class PoolState(PoolOptions):
    cdef Snapshot failure_snapshot

    # The lock guards all that follows.
    cdef SpinLock lock
    cdef bint plain  # Open, and no option adds work to an allocation or a free.
    cdef Pool pool
    cdef Timing timing
    cdef History history
    cdef uint64_t failed_bytes  # The latest failed request, or 0.
    cdef bint failure_is_new  # Its heap is still in `failure_capture`.
    cdef Capture failure_capture

    cdef int lock_open(self) except -1 nogil
    cdef bint capture(self, Capture* capture) noexcept nogil
    cdef void note_failure(self, uint64_t requested_bytes) noexcept nogil
    cdef int refuse_free(self, uint64_t address) except -1 nogil
