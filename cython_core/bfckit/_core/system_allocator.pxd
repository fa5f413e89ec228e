from libc.stdint cimport uint64_t

from bfckit._core.allocator cimport Allocator
from bfckit._core.chunks cimport ChunkStore
from bfckit._core.fork_guard cimport ForkGuard
from bfckit._core.lock cimport SpinLock


cdef class SystemAllocator(Allocator):
    cdef ForkGuard fork_guard
    cdef SpinLock lock
    cdef ChunkStore live
    cdef uint64_t failed_bytes  # The latest failed request, or 0.

    cdef int refuse(self, uint64_t address) except -1 nogil
