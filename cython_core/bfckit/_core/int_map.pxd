cimport cython
from libc.stdint cimport int64_t, uint64_t


cdef struct Entry:
    uint64_t key
    int64_t value
    bint filled


@cython.final
cdef class IntMap:
    cdef Entry* entries
    cdef size_t mask
    cdef size_t count
    cdef uint64_t seed

    cdef int grow(self, size_t capacity) except -1


cdef inline Entry* entry_for(IntMap table, uint64_t key) noexcept:
    """The entry that holds `key`, or the empty one where it belongs."""
    cdef uint64_t mixed = (key ^ table.seed) * 0x9E3779B97F4A7C15ULL
    cdef size_t slot = (((mixed ^ (mixed >> 32)) * 0x9E3779B97F4A7C15ULL) >> 32) & table.mask
    while table.entries[slot].filled and table.entries[slot].key != key:
        slot = (slot + 1) & table.mask
    return &table.entries[slot]


cdef inline int64_t look_up(IntMap table, uint64_t key) noexcept:
    """The value of `key`, or -1."""
    cdef Entry* entry = entry_for(table, key)
    return entry.value if entry.filled else -1


cdef inline int64_t exchange(IntMap table, uint64_t key, int64_t value) except -2:
    """Set the value of `key`, and return the one that it had, or -1."""
    cdef Entry* entry = entry_for(table, key)
    cdef int64_t previous = entry.value
    entry.value = value
    if entry.filled:
        return previous
    entry.key = key
    entry.filled = True
    table.count += 1
    if 2 * table.count > table.mask:
        table.grow(2 * (table.mask + 1))
    return -1
