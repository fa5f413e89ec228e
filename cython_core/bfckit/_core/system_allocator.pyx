"""Aligned blocks straight from the C library."""

from libc.stdint cimport SIZE_MAX
from libc.stdlib cimport calloc, free, malloc

from bfckit._core.allocator cimport Allocation
from bfckit._core.arguments cimport check_request, refuse_bookkeeping
from bfckit._core.attributes cimport Attributes
from bfckit._core.blocks cimport block_of, enter_block, remove_block
from bfckit._core.chunks cimport IN_USE, NIL, Chunk, Slot, clear_store, link_to
from bfckit._core.fork_guard cimport guard_against_fork
from bfckit._core.lock cimport lock, unlock


cdef enum:
    LEAST_ALIGNMENT = 16


cdef class SystemAllocator(Allocator):
    """Plain aligned `malloc`. It remembers its blocks only to refuse a bad free and to free them on `close`."""

    def __cinit__(self):
        clear_store(&self.live)
        self.is_host_memory = True
        self.fork_guard = guard_against_fork(&self.lock, None)

    def __init__(self, name="system"):
        self.set_name(name)
        self.closed = False

    def __dealloc__(self):
        free_raw_blocks(self)
        clear_store(&self.live)

    def close(self):
        """Free every block that no Buffer or array owns, and end the allocator's use."""
        free_raw_blocks(self)

    def _last_failure(self):
        return self.failed_bytes or None

    cdef uint64_t try_allocate(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes
    ) except 1 nogil:
        return take(self, alignment, num_bytes, attributes, False, False)

    cdef uint64_t try_own(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes, bint zeroed
    ) except 1 nogil:
        return take(self, alignment, num_bytes, attributes, True, zeroed)

    cdef int deallocate(self, uint64_t address) except -1 nogil:
        cdef Chunk record
        if free_block(self, address, False, &record) or not (address or self.closed):
            return 0
        return self.refuse_owned(address) if record.owned else self.refuse(address)

    cdef void release(self, uint64_t address) noexcept nogil:
        cdef Chunk record
        free_block(self, address, True, &record)

    cdef int describe(self, uint64_t address, Allocation* allocation) except -1 nogil:
        lock(&self.lock)
        cdef Slot slot = link_to(&self.live, address)[0]
        if slot != NIL:
            allocation.requested_size = allocation.allocated_size = self.live.chunks[slot].requested_size
            allocation.allocation_id = 0
        unlock(&self.lock)
        return self.refuse(address) if slot == NIL else 0

    cdef int refuse(self, uint64_t address) except -1 nogil:
        return self.refuse_closed() if self.closed else self.refuse_address(address)


cdef uint64_t take(
    SystemAllocator system,
    uint64_t alignment,
    uint64_t num_bytes,
    const Attributes* attributes,
    bint owned,
    bint zeroed,
) except 1 nogil:
    check_request(alignment, num_bytes)
    alignment = max(alignment, <uint64_t>LEAST_ALIGNMENT)
    cdef uint64_t address = 0, size = num_bytes + alignment
    cdef void* block = NULL
    cdef Chunk* record = NULL
    if num_bytes and size <= SIZE_MAX:
        block = calloc(size, 1) if zeroed else malloc(size)

    lock(&system.lock)
    cdef bint closed = system.closed
    if block != NULL and not closed:
        record = enter_block(&system.live, block, size, alignment)
    elif num_bytes and not closed and (attributes == NULL or not attributes.failure_is_expected):
        system.failed_bytes = num_bytes
    if record != NULL:
        address, record.requested_size, record.owned = record.address, num_bytes, owned
    unlock(&system.lock)

    if address or (block == NULL and not closed):
        return address
    free(block)
    return system.refuse_closed() if closed else refuse_bookkeeping()


cdef inline bint free_block(SystemAllocator system, uint64_t address, bint owned, Chunk* record) noexcept nogil:
    lock(&system.lock)
    cdef bint removed = remove_block(&system.live, address, owned, record)
    unlock(&system.lock)
    if removed:
        free(block_of(record))
    return removed


cdef void free_raw_blocks(SystemAllocator system) noexcept:
    cdef Chunk record
    cdef Slot slot
    lock(&system.lock)
    system.closed = True
    for slot in range(1, system.live.capacity):
        if system.live.chunks[slot].size_class == IN_USE:
            if remove_block(&system.live, system.live.chunks[slot].address, False, &record):
                free(block_of(&record))
    if system.live.count == 0:
        clear_store(&system.live)
    unlock(&system.lock)
