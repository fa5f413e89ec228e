"""Counts primes with scratch memory from any bfckit allocator, and without the GIL."""

from libc.stdint cimport uint64_t

from bfckit._core.allocator cimport DEFAULT_ALIGNMENT, Allocator


def count_below(Allocator allocator not None, uint64_t limit):
    cdef uint64_t address, count = 0
    allocator.check_host_memory()
    with nogil:
        address = allocator.try_own(DEFAULT_ALIGNMENT, limit, NULL, True)
        if address:
            count = sieve(<char*><size_t>address, limit)
            allocator.release(address)
    if limit and not address:
        raise allocator.last_failure
    return count


cdef uint64_t sieve(char* is_composite, uint64_t limit) noexcept nogil:
    cdef uint64_t number, multiple, count = 0
    for number in range(2, limit):
        if not is_composite[number]:
            count += 1
            multiple = 2 * number
            while multiple < limit:
                is_composite[multiple] = True
                multiple += number
    return count
