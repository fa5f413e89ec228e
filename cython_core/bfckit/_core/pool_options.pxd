from libc.stdint cimport uint64_t

from bfckit._core.allocator cimport Allocator


cdef class PoolOptions(Allocator):
    cdef readonly uint64_t memory_limit
    cdef readonly bint allow_growth
    cdef readonly bint garbage_collection
    cdef readonly double fragmentation_fraction
    cdef readonly bint allow_retry_on_failure
    cdef readonly double retry_seconds
    cdef readonly bint timing_counter
    cdef readonly bint enable_spatial_partitioning
    cdef readonly bint record_history
