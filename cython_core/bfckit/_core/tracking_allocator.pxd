from libc.stdint cimport int64_t, uint64_t

from bfckit._core.allocator cimport Allocation, Allocator
from bfckit._core.chunks cimport ChunkStore, Slot
from bfckit._core.lock cimport SpinLock
from bfckit._core.vector cimport Vector


cdef struct Record:
    int64_t alloc_micros
    int64_t alloc_bytes


cdef class TrackingAllocator(Allocator):
    cdef readonly Allocator allocator

    # The lock guards all that follows.
    cdef SpinLock lock
    cdef bint handed_over
    cdef ChunkStore live
    cdef Vector records  # Of Record, with room for the free of every live allocation.
    cdef uint64_t total_bytes
    cdef uint64_t peak_bytes
    cdef uint64_t live_bytes
    cdef int64_t last_allocation_id
