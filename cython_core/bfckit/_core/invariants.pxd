from bfckit._core.pool cimport Pool


cdef const char* broken_invariant(const Pool* pool, bint timed, bint partitioned) noexcept nogil
