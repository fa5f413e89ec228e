"""The allocator's methods. A request tries `hot_path`, and goes to `serving` if it needs more."""

cimport cython
from libc.stdint cimport uint64_t

from bfckit._core.allocator cimport Allocation
from bfckit._core.arguments cimport max_size
from bfckit._core.attributes cimport Attributes
from bfckit._core.chunks cimport GRAIN, IN_USE, NIL, Chunk, Slot, link_to
from bfckit._core.hot_path cimport free_chunk, release_owned, take_hole
from bfckit._core.intrinsics cimport unlikely
from bfckit._core.lock cimport lock, unlock
from bfckit._core.serving cimport serve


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
        lock(&self.lock)
        cdef Slot* link = link_to(&self.pool.store, address)
        if unlikely(link[0] == NIL or self.pool.store.chunks[link[0]].owned):
            unlock(&self.lock)
            return self.refuse_free(address) if address or self.closed else 0
        free_chunk(self, link)
        unlock(&self.lock)
        return 0

    cdef void release(self, uint64_t address) noexcept nogil:
        release_owned(self, address)

    cdef void free_raw_chunks(self) noexcept nogil:
        cdef Chunk* chunks = self.pool.store.chunks
        cdef Slot slot
        for slot in range(1, self.pool.store.capacity):
            if chunks[slot].size_class == IN_USE and not chunks[slot].owned:
                free_chunk(self, link_to(&self.pool.store, chunks[slot].address))

    cdef int describe(self, uint64_t address, Allocation* allocation) except -1 nogil:
        cdef Chunk* chunk
        lock(&self.lock)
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
    cdef uint64_t address = 0
    if not unlikely(not is_plain_request(alignment, num_bytes) or (attributes != NULL and attributes.upper_end)):
        address = take_hole(owner, num_bytes, dirty_bytes)
    return serve(owner, alignment, num_bytes, attributes, dirty_bytes) if unlikely(address == 0) else address
