from libc.stdint cimport uint64_t

from bfckit._core.allocator cimport Allocator
from bfckit._core.chunks cimport ChunkStore
from bfckit._core.lock cimport SpinLock


cdef class SystemAllocator(Allocator):
    cdef SpinLock lock
    cdef ChunkStore live

    cdef int refuse(self, uint64_t address) except -1 nogil
    cdef void free_all(self) noexcept
