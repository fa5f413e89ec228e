from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

# Chunks refer to each other by their place in one array. Slot 0 is a sentinel that looks in use.
ctypedef uint32_t Slot

cdef enum:
    NIL = 0
    GRAIN_BITS = 8
    GRAIN = 256  # Every chunk's address and size is a multiple of this.

# Values of `Chunk.size_class` for whatever is in no class.
cdef enum:
    UNFILED = 0xFFFD  # The newest hole, or one that is being split or merged.
    UNUSED = 0xFFFE
    IN_USE = 0xFFFF

# The part of a partitioned pool that a chunk belongs to. Without partitioning, all is LOWER.
cdef enum:
    LOWER = 0
    UPPER = 1
    GAP = 2


# One cache line.
cdef struct Chunk:
    uint64_t address
    uint64_t size
    uint64_t requested_size
    int64_t allocation_id
    uint64_t freed_at  # The timing count of a hole that may not be merged yet, else 0.
    Slot below  # Neighbours in the region. `above` also links the unused slots.
    Slot above
    Slot left  # The list or tree of a hole's size class. `left` also links the chunks in use of one bucket.
    Slot right
    Slot parent
    uint16_t size_class
    uint8_t side
    uint8_t owned  # By a Buffer or an array, which alone may free it. In a pool, only a chunk in use can be.


# The records of all chunks, with a hash table from address to chunk for those in use.
cdef struct ChunkStore:
    Chunk* chunks
    Slot* buckets
    uint64_t hash_shift
    Slot unused
    uint32_t count
    uint32_t capacity
    void* block


cdef bint grow_store(ChunkStore* store) noexcept nogil
cdef void clear_store(ChunkStore* store) noexcept nogil


cdef inline uint64_t round_to_grain(uint64_t num_bytes) noexcept nogil:
    return (num_bytes + GRAIN - 1) >> GRAIN_BITS << GRAIN_BITS


cdef inline uint64_t distance_to_aligned(uint64_t address, uint64_t alignment) noexcept nogil:
    return (0 - address) & (alignment - 1)


cdef inline bint is_hole(const Chunk* chunk) noexcept nogil:
    return chunk.size_class < UNUSED


cdef inline bint reserve_slots(ChunkStore* store, uint32_t count) noexcept nogil:
    """Make sure that `take_slot` can be called `count` times. Growing moves the chunks."""
    return store.count + count < store.capacity or grow_store(store)


cdef inline Slot take_slot(ChunkStore* store) noexcept nogil:
    cdef Slot slot = store.unused
    store.unused = store.chunks[slot].above
    store.count += 1
    return slot


cdef inline void drop_slot(ChunkStore* store, Slot slot) noexcept nogil:
    store.chunks[slot].size_class = UNUSED
    store.chunks[slot].above = store.unused
    store.unused = slot
    store.count -= 1


cdef inline Slot* bucket_of(const ChunkStore* store, uint64_t address) noexcept nogil:
    # One grain is a step of the golden ratio, which spreads neighbours most evenly.
    return &store.buckets[(address * (0x9E3779B97F4A7C15ULL >> GRAIN_BITS)) >> store.hash_shift]


cdef inline void enter_in_use(ChunkStore* store, Slot slot) noexcept nogil:
    # The newest comes first, because most allocations die young.
    cdef Chunk* chunk = &store.chunks[slot]
    cdef Slot* bucket = bucket_of(store, chunk.address)
    chunk.size_class = IN_USE
    chunk.left = bucket[0]
    bucket[0] = slot


cdef inline Slot* link_to(const ChunkStore* store, uint64_t address) noexcept nogil:
    """Return the link that holds the chunk in use at `address`. It holds NIL if there is none."""
    cdef Slot* link = bucket_of(store, address)
    while link[0] != NIL and store.chunks[link[0]].address != address:
        link = &store.chunks[link[0]].left
    return link
