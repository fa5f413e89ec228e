"""The allocator's hot path: plain best fit. Whatever needs more goes to `serving`."""

cimport cython
from libc.stdint cimport uint64_t

from bfckit._core.allocator cimport Allocation
from bfckit._core.arguments cimport max_size
from bfckit._core.attributes cimport Attributes
from bfckit._core.chunks cimport GRAIN, IN_USE, NIL, Chunk, Slot, link_to, round_to_grain
from bfckit._core.holes cimport add_hole
from bfckit._core.intrinsics cimport unlikely
from bfckit._core.lock cimport unlock
from bfckit._core.ownership cimport disown, mark_owned
from bfckit._core.pool cimport Pool, hand_out, leave_use, merge_with_neighbours, take_best_hole
from bfckit._core.pool_state cimport lock_pool
from bfckit._core.serving cimport free_with_options, serve


# The compiler would not inline the moves of the pool, which have two callers each.
cdef extern from *:
    """
    #ifdef __GNUC__
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    #endif
    """


@cython.no_gc_clear
cdef class BFCAllocator(PoolOwner):
    """Best fit with coalescing, with the same addresses as TensorFlow's allocator."""

    def __cinit__(self):
        self.tracks_sizes = True

    cdef uint64_t try_allocate(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes
    ) except 1 nogil:
        return take(self, alignment, num_bytes, attributes, NULL)

    cdef uint64_t try_own(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes, bint zeroed
    ) except 1 nogil:
        cdef uint64_t dirty_bytes = 0
        cdef uint64_t address = take(self, alignment, num_bytes, attributes, &dirty_bytes)
        if zeroed and dirty_bytes and self.is_host_memory:
            self.sub_allocator.fill_with_zeros(address, dirty_bytes)
        return address

    cdef int deallocate(self, uint64_t address) except -1 nogil:
        lock_pool(self)
        cdef Slot* link = link_to(&self.pool.store, address)
        if unlikely(link[0] == NIL or self.pool.store.chunks[link[0]].owned):
            unlock(&self.lock)
            return self.refuse_free(address) if address or self.closed else 0
        free_chunk(self, link)
        unlock(&self.lock)
        return 0

    cdef void release(self, uint64_t address) noexcept nogil:
        lock_pool(self)
        cdef Slot* link = link_to(&self.pool.store, address)
        if unlikely(link[0] == NIL or not self.pool.store.chunks[link[0]].owned):
            unlock(&self.lock)
            return
        disown(&self.pool, link[0])
        free_chunk(self, link)
        cdef bint was_the_last = self.closed and self.pool.owned_count == 0
        unlock(&self.lock)
        if unlikely(was_the_last):
            self.finish_closing()

    cdef void free_raw_chunks(self) noexcept nogil:
        cdef Chunk* chunks = self.pool.store.chunks
        cdef Slot slot
        for slot in range(1, self.pool.store.capacity):
            if chunks[slot].size_class == IN_USE and not chunks[slot].owned:
                free_chunk(self, link_to(&self.pool.store, chunks[slot].address))

    cdef int describe(self, uint64_t address, Allocation* allocation) except -1 nogil:
        cdef Chunk* chunk
        lock_pool(self)
        cdef Slot slot = link_to(&self.pool.store, address)[0]
        if slot != NIL:
            chunk = &self.pool.store.chunks[slot]
            allocation[0] = Allocation(chunk.requested_size, chunk.size, chunk.allocation_id)
        unlock(&self.lock)
        return self.refuse_free(address) if slot == NIL else 0


cdef inline bint is_plain_request(uint64_t alignment, uint64_t num_bytes) noexcept nogil:
    return (alignment - 1) & (alignment | -<uint64_t>GRAIN) == 0 and num_bytes - 1 < max_size()


cdef inline uint64_t take(
    PoolOwner owner, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes, uint64_t* dirty_bytes
) except 1 nogil:
    """Serve a request. With `dirty_bytes` to set, its chunk is owned."""
    cdef Pool* pool = &owner.pool
    cdef uint64_t address, rounded = round_to_grain(num_bytes)
    cdef Slot slot
    if unlikely(not is_plain_request(alignment, num_bytes) or (attributes != NULL and attributes.upper_end)):
        return serve(owner, alignment, num_bytes, attributes, dirty_bytes)

    lock_pool(owner)
    slot = take_best_hole(pool, rounded) if owner.plain else NIL
    if unlikely(slot == NIL):
        unlock(&owner.lock)
        return serve(owner, alignment, num_bytes, attributes, dirty_bytes)
    address = hand_out(pool, slot, num_bytes)
    if dirty_bytes != NULL:
        dirty_bytes[0] = mark_owned(pool, slot)
    unlock(&owner.lock)
    return address


cdef inline void free_chunk(PoolOwner owner, Slot* link) noexcept nogil:
    """Make a hole of the chunk in use that `link` holds. The caller holds the lock."""
    cdef Pool* pool = &owner.pool
    cdef Slot slot = leave_use(pool, link)
    if unlikely(not owner.plain):
        free_with_options(owner, slot)
    else:
        add_hole(&pool.holes, pool.store.chunks, merge_with_neighbours(pool, slot, True))
