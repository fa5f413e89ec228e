"""How large the next region is, and what to do when it is refused."""

from libc.stdint cimport UINT64_MAX

from bfckit._core.errors import SubAllocatorError

from bfckit._core.arguments cimport max_size
from bfckit._core.chunks cimport GRAIN, round_to_grain


cdef enum:
    FIRST_REGION_BYTES = 2 << 20

# Single precision, as in TensorFlow: the rounding decides the sizes.
cdef float BACK_OFF = 0.9


cdef Growth plan_growth(uint64_t limit, bint allow_growth) noexcept nogil:
    return Growth(limit, round_to_grain(min(limit, <uint64_t>FIRST_REGION_BYTES) if allow_growth else limit))


cdef uint64_t obtain_region(
    Growth* growth, SubAllocator source, uint64_t pool_bytes, uint64_t alignment, uint64_t rounded, Region* region
) except 1 nogil:
    """Get a region for a request of `rounded` bytes. Return the size asked for, or 0 if there is no room."""
    # A generous source can take the pool past the limit.
    cdef uint64_t left = (growth.limit - min(pool_bytes, growth.limit)) // GRAIN * GRAIN
    if rounded > left:
        return 0
    cdef uint64_t target = growth.target
    while target < rounded:
        target *= 2

    cdef uint64_t size = min(target, left)
    while not source.request_region(alignment, size, region):
        size = min(round_to_grain(<uint64_t>(<float>size * BACK_OFF)), size - GRAIN)
        if size < rounded:
            growth.target = target
            return 0

    # Past the limit a larger target changes nothing, and could only overflow.
    if target == growth.target and target < growth.limit:
        target *= 2
    growth.target = target
    return size


cdef const char* region_fault(const Region* region, uint64_t asked) noexcept nogil:
    if region.address % GRAIN or region.size % GRAIN:
        return "is not aligned to 256 bytes at both ends"
    if region.size < asked:
        return "is smaller than was asked for"
    if region.size > min(max_size(), UINT64_MAX - region.address):
        return "runs past the end of the address space"
    return NULL


cdef int refuse_region(const Region* region, const char* fault) except -1 nogil:
    with gil:
        raise SubAllocatorError(
            f"the sub-allocator's region of {region.size} bytes at {region.address:#x} {fault.decode()}"
        )
