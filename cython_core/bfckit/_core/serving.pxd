from libc.stdint cimport uint64_t

from bfckit._core.attributes cimport Attributes
from bfckit._core.chunks cimport Slot
from bfckit._core.pool_owner cimport PoolOwner


cdef uint64_t serve(
    PoolOwner owner, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes, uint64_t* dirty_bytes
) except 1 nogil
cdef void free_with_options(PoolOwner owner, Slot slot) noexcept nogil
