from libc.stdint cimport int64_t, uint64_t

from bfckit._core.history cimport History
from bfckit._core.pool cimport Pool


cdef struct Totals:
    uint64_t pool_bytes
    uint64_t in_use_bytes
    uint64_t largest_free_bytes
    uint64_t chunk_count
    uint64_t peak_bytes
    uint64_t peak_pool_bytes
    uint64_t largest_allocation_bytes
    int64_t allocation_count
    int64_t last_allocation_id
    uint64_t regions_added


# One block of 64-bit words: the columns of the chunks, of the regions, then of the history.
cdef struct Capture:
    Totals totals
    uint64_t* words
    size_t word_count
    size_t region_count
    size_t action_count
    uint64_t central_gap_address
    bint has_counts
    bint has_history


cdef class Snapshot:
    cdef Capture capture


cdef Totals totals_of(const Pool* pool) noexcept nogil
cdef bint is_unchanged(const Pool* pool, const Totals* totals) noexcept nogil
cdef bint capture_pool(Capture* capture, const Pool* pool, bint has_counts, const History* history) noexcept nogil
cdef void clear_capture(Capture* capture) noexcept nogil
