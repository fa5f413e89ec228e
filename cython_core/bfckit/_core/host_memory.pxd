from bfckit._core.chunks cimport ChunkStore
from bfckit._core.fork_guard cimport ForkGuard
from bfckit._core.lock cimport SpinLock
from bfckit._core.sub_allocator cimport SubAllocator


cdef class HostMemory(SubAllocator):
    cdef readonly bint huge_pages
    cdef ForkGuard fork_guard
    cdef SpinLock lock
    cdef ChunkStore blocks  # Owned while they are regions of a pool.
