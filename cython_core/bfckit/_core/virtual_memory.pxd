from libc.stdint cimport uint64_t

from bfckit._core.fork_guard cimport ForkGuard
from bfckit._core.lock cimport SpinLock
from bfckit._core.sub_allocator cimport SubAllocator
from bfckit._core.vector cimport Vector


cdef class VirtualMemory(SubAllocator):
    cdef ForkGuard fork_guard
    cdef SpinLock lock
    cdef bint contiguous
    cdef uint64_t next_address
    cdef uint64_t capacity
    cdef uint64_t bytes_out
    cdef Vector planned  # Of Region.
    cdef size_t regions_given
