from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport Slot
from bfckit._core.pool cimport Pool


cdef struct Request:
    uint64_t num_bytes
    uint64_t rounded
    uint64_t alignment  # At least one grain.
    uint64_t freed_by  # Holes with a higher timing count are passed over; 0 takes any.
    size_t side
    uint64_t* dirty_bytes  # NULL for a raw request; see `mark_owned`.


cdef enum:
    SLOTS_PER_PLACEMENT = 2  # One for a hole on each side.


cdef bint holds(const Request* request, uint64_t address, uint64_t size) noexcept nogil
cdef Slot carve(Pool* pool, const Request* request) noexcept nogil
cdef size_t side_between_neighbours(const Pool* pool, Slot slot) noexcept nogil
