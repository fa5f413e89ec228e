from bfckit._core.pool_owner cimport PoolOwner


cdef class BFCAllocator(PoolOwner):
    pass
