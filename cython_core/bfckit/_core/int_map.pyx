"""A hash table from the ids that a file chooses to small numbers of ours."""

cimport cython
from libc.stdlib cimport calloc, free


@cython.final
cdef class IntMap:
    """Open addressing without removal. Values are -1 or above."""

    def __cinit__(self):
        # Python salts the hash of a string in each process, so no file can be made of ids that collide.
        self.seed = <uint64_t><int64_t>hash("bfckit")
        self.grow(16)

    def __dealloc__(self):
        free(self.entries)

    cdef int grow(self, size_t capacity) except -1:
        cdef Entry* old = self.entries
        cdef size_t slot, old_capacity = self.mask + 1 if old else 0
        cdef Entry* entries = <Entry*>calloc(capacity, sizeof(Entry))
        if not entries:
            raise MemoryError
        self.entries = entries
        self.mask = capacity - 1
        for slot in range(old_capacity):
            if old[slot].filled:
                entry_for(self, old[slot].key)[0] = old[slot]
        free(old)
        return 0
