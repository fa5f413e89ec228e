"""Aligned blocks straight from the C library."""

from libc.stdint cimport SIZE_MAX
from libc.stdlib cimport free, malloc

from bfckit._core.allocator cimport Allocation
from bfckit._core.arguments cimport check_request, refuse_bookkeeping
from bfckit._core.attributes cimport Attributes
from bfckit._core.chunks cimport (
    IN_USE,
    NIL,
    Chunk,
    Slot,
    clear_store,
    distance_to_aligned,
    drop_slot,
    enter_in_use,
    leave_in_use,
    link_to,
    reserve_slots,
    take_slot,
)
from bfckit._core.lock cimport lock, unlock


cdef enum:
    LEAST_ALIGNMENT = 16


cdef inline void* block_of(const Chunk* chunk) noexcept nogil:
    # A record's size counts the front that was skipped for alignment.
    return <void*><size_t>(chunk.address + chunk.requested_size - chunk.size)


cdef class SystemAllocator(Allocator):
    """Plain aligned `malloc`. It remembers its blocks only to refuse a bad free and to free them on `close`."""

    def __cinit__(self):
        clear_store(&self.live)

    def __init__(self, name="system"):
        self.set_name(name)
        self.closed = False

    def __dealloc__(self):
        self.free_all()

    def close(self):
        """Free every block that is still out, and end the allocator's use."""
        self.free_all()

    cdef void free_all(self) noexcept:
        cdef Slot slot
        lock(&self.lock)
        self.closed = True
        for slot in range(1, self.live.capacity):
            if self.live.chunks[slot].size_class == IN_USE:
                free(block_of(&self.live.chunks[slot]))
        clear_store(&self.live)
        unlock(&self.lock)

    cdef uint64_t try_allocate(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes
    ) except 1 nogil:
        check_request(alignment, num_bytes)
        alignment = max(alignment, <uint64_t>LEAST_ALIGNMENT)
        cdef void* block = malloc(num_bytes + alignment) if 0 < num_bytes <= SIZE_MAX - alignment else NULL
        cdef uint64_t skipped = distance_to_aligned(<size_t>block, alignment)
        cdef uint64_t address = <size_t>block + skipped
        cdef Slot slot

        lock(&self.lock)
        cdef bint closed = self.closed
        cdef bint entered = block != NULL and not closed and reserve_slots(&self.live, 1)
        if entered:
            slot = take_slot(&self.live)
            self.live.chunks[slot].address = address
            self.live.chunks[slot].size = skipped + num_bytes
            self.live.chunks[slot].requested_size = num_bytes
            enter_in_use(&self.live, slot)
        unlock(&self.lock)

        if entered or (block == NULL and not closed):
            return address
        free(block)
        return self.refuse_closed() if closed else refuse_bookkeeping()

    cdef int deallocate(self, uint64_t address) except -1 nogil:
        cdef void* block = NULL
        lock(&self.lock)
        cdef Slot slot = leave_in_use(&self.live, address)
        if slot != NIL:
            block = block_of(&self.live.chunks[slot])
            drop_slot(&self.live, slot)
        unlock(&self.lock)
        if slot == NIL and (address or self.closed):
            return self.refuse(address)
        free(block)
        return 0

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
