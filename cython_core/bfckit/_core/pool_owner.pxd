from libc.stdint cimport uint64_t

from bfckit._core.fork_guard cimport ForkGuard
from bfckit._core.gate cimport Gate
from bfckit._core.growth cimport Growth
from bfckit._core.pool_state cimport PoolState
from bfckit._core.sub_allocator cimport SubAllocator


cdef class PoolOwner(PoolState):
    cdef readonly SubAllocator sub_allocator
    cdef bint joins_regions
    cdef ForkGuard fork_guard

    # The gate comes first in lock order. It guards `growth`, the set of regions and the sub-allocator.
    cdef Gate gate
    cdef Growth growth

    cdef void free_raw_chunks(self) noexcept nogil
    cdef void finish_closing(self) noexcept with gil
    cdef int return_all_regions(self) except -1
    cdef int enter_gate(self) except -1 nogil
    cdef int return_free_regions(self, uint64_t* returned_bytes) except -1 nogil
