"""The allocator's hot path: plain best fit. Whatever needs more goes to `serving`."""

cimport cython
from libc.stdint cimport uint64_t

from bfckit._core.allocator cimport Allocation
from bfckit._core.arguments cimport check_request
from bfckit._core.attributes cimport Attributes
from bfckit._core.chunks cimport GRAIN, LOWER, NIL, Chunk, Slot, leave_in_use, link_to, round_to_grain
from bfckit._core.holes cimport add_hole, best_hole, remove_hole
from bfckit._core.intrinsics cimport unlikely
from bfckit._core.lock cimport lock, unlock
from bfckit._core.pool cimport Pool, hand_out, merge_with_neighbours, trim
from bfckit._core.serving cimport free_with_options, serve


@cython.no_gc_clear
cdef class BFCAllocator(PoolOwner):
    """Best fit with coalescing, with the same addresses as TensorFlow's allocator."""

    def __cinit__(self):
        self.tracks_sizes = True

    cdef uint64_t try_allocate(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes
    ) except 1 nogil:
        cdef Pool* pool = &self.pool
        cdef uint64_t address, rounded = round_to_grain(num_bytes)
        cdef Slot slot
        check_request(alignment, num_bytes)
        if unlikely((alignment > GRAIN) | (num_bytes == 0) or (attributes != NULL and attributes.upper_end)):
            return serve(self, alignment, num_bytes, attributes)

        lock(&self.lock)
        slot = best_hole(&pool.holes, pool.store.chunks, rounded, LOWER)
        if unlikely(slot == NIL or pool.store.unused == NIL or not self.plain):
            unlock(&self.lock)
            return serve(self, alignment, num_bytes, attributes)
        remove_hole(&pool.holes, pool.store.chunks, slot)
        trim(pool, slot, rounded)
        address = hand_out(pool, slot, num_bytes)
        unlock(&self.lock)
        return address

    cdef int deallocate(self, uint64_t address) except -1 nogil:
        cdef Pool* pool = &self.pool
        lock(&self.lock)
        cdef Slot slot = leave_in_use(&pool.store, address)
        if unlikely(slot == NIL):
            unlock(&self.lock)
            return self.refuse_free(address) if address or self.closed else 0
        pool.in_use_bytes -= pool.store.chunks[slot].size
        if unlikely(not self.plain):
            free_with_options(self, slot)
        else:
            add_hole(&pool.holes, pool.store.chunks, merge_with_neighbours(pool, slot, True))
        unlock(&self.lock)
        return 0

    cdef int describe(self, uint64_t address, Allocation* allocation) except -1 nogil:
        cdef Chunk* chunk
        lock(&self.lock)
        cdef Slot slot = link_to(&self.pool.store, address)[0]
        if slot != NIL:
            chunk = &self.pool.store.chunks[slot]
            allocation[0] = Allocation(chunk.requested_size, chunk.size, chunk.allocation_id)
        unlock(&self.lock)
        return self.refuse_free(address) if slot == NIL else 0
