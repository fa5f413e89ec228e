"""The array of chunk records. It grows with the number of chunks, whatever their size."""

from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from bfckit._core.intrinsics cimport highest_bit
from bfckit._core.system_calls cimport HUGE_PAGE, ask_for_huge_pages


cdef enum:
    FIRST_CAPACITY = 64
    MOST_CAPACITY = 1 << 30
    BUCKETS_PER_SLOT = 2
    CACHE_LINE = 64

# What a store without memory points at, so that a look-up needs no special case. Never written.
cdef Slot[2] no_buckets = [NIL, NIL]


cdef void clear_store(ChunkStore* store) noexcept nogil:
    """Empty the store. A zeroed one needs this before its first use."""
    free(store.block)
    memset(store, 0, sizeof(ChunkStore))
    store.buckets = no_buckets
    store.hash_shift = 63


cdef bint grow_store(ChunkStore* store) noexcept nogil:
    """Double the store. Return false, with nothing changed, if the host has no memory for it."""
    if store.capacity == MOST_CAPACITY:
        return False
    cdef size_t old_capacity = store.capacity
    cdef size_t capacity = max(2 * old_capacity, <size_t>FIRST_CAPACITY)
    cdef size_t bucket_count = capacity * BUCKETS_PER_SLOT
    cdef size_t size = capacity * sizeof(Chunk) + bucket_count * sizeof(Slot)
    cdef size_t alignment = HUGE_PAGE if size >= HUGE_PAGE else CACHE_LINE
    cdef char* block = <char*>malloc(alignment + size)
    if block == NULL:
        return False

    cdef Chunk* chunks = <Chunk*>(block + distance_to_aligned(<size_t>block, alignment))
    if alignment == HUGE_PAGE:
        # A large store is read at random, and finding each page would cost as much as reading it.
        ask_for_huge_pages(chunks, size)
    if old_capacity:
        memcpy(chunks, store.chunks, old_capacity * sizeof(Chunk))
    memset(chunks + old_capacity, 0, size - old_capacity * sizeof(Chunk))
    chunks[NIL].size_class = IN_USE
    free(store.block)
    store.block = block
    store.chunks = chunks
    store.buckets = <Slot*>(chunks + capacity)
    store.hash_shift = 64 - highest_bit(bucket_count)
    store.capacity = capacity

    cdef Slot slot
    for slot in range(1, old_capacity):
        if chunks[slot].size_class == IN_USE:
            enter_in_use(store, slot)
    append_unused(store, max(old_capacity, <size_t>1))
    return True


cdef void append_unused(ChunkStore* store, Slot first) noexcept nogil:
    # New slots go last, so the order of reuse does not depend on when the store grew.
    cdef Slot* link = &store.unused
    while link[0] != NIL:
        link = &store.chunks[link[0]].above
    cdef Slot slot
    for slot in range(first, store.capacity):
        store.chunks[slot].size_class = UNUSED
        link[0] = slot
        link = &store.chunks[slot].above
