from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport distance_to_aligned
from bfckit._core.pool cimport Region


cdef enum:
    LARGEST_PAGE = 64 << 10


cdef struct Pages:
    uint64_t address
    uint64_t size


cdef inline Pages whole_pages(uint64_t address, uint64_t size) noexcept nogil:
    """The part of a range that is whole pages on any system."""
    cdef uint64_t front = min(distance_to_aligned(address, LARGEST_PAGE), size)
    return Pages(address + front, (size - front) // LARGEST_PAGE * LARGEST_PAGE)


cdef class SubAllocator:
    cdef object __weakref__
    cdef bint is_python_subclass

    # What an allocator calls. They return 1 and fill `region`, or 0 for a refusal.
    cdef int request_region(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil
    cdef int return_region(self, const Region* region) except -1 nogil
    cdef void fill_with_zeros(self, uint64_t address, uint64_t num_bytes) noexcept nogil

    # What a Cython subclass implements.
    cdef int provide(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil
    cdef int reclaim(self, const Region* region) except -1 nogil
    # Optional: give whole pages back to the system. True means that they now read as zero.
    cdef bint discard(self, uint64_t address, uint64_t num_bytes) noexcept nogil
