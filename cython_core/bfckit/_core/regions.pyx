"""Adding regions to a pool, and taking wholly free ones out."""

from libc.string cimport memmove

from bfckit._core.chunks cimport NIL, Chunk, drop_slot, is_hole, reserve_slots, take_slot
from bfckit._core.holes cimport add_hole, remove_hole
from bfckit._core.ownership cimport prepare_for_region
from bfckit._core.pool cimport merge_with_neighbours, regions_of
from bfckit._core.sub_allocator cimport Pages, whole_pages
from bfckit._core.vector cimport reserve_items


cdef bint reserve_region(Pool* pool) noexcept nogil:
    return reserve_slots(&pool.store, 1) and reserve_items(&pool.regions, pool.regions.length + 1, sizeof(Region))


cdef inline uint64_t end_of(const Region* region) noexcept nogil:
    return region.address + region.size


cdef size_t regions_below(const Pool* pool, uint64_t address) noexcept nogil:
    """Count the regions that end at or before `address`."""
    cdef size_t count = pool.regions.length
    while count and end_of(&regions_of(pool)[count - 1]) > address:
        count -= 1
    return count


cdef bint overlaps_pool(const Pool* pool, const Region* region) noexcept nogil:
    cdef size_t place = regions_below(pool, region.address)
    if place == pool.regions.length:
        return False
    # The new region is not checked yet: it may be empty, or its end may overflow.
    cdef uint64_t start = regions_of(pool)[place].address
    return start <= region.address or start - region.address < region.size


cdef Slot chunk_around(const Pool* pool, uint64_t address) noexcept nogil:
    """Return the chunk that contains `address`, or NIL. This walks a region, so it is for error messages."""
    cdef size_t place = regions_below(pool, address)
    if place == pool.regions.length or address < regions_of(pool)[place].address:
        return NIL
    cdef Slot slot = regions_of(pool)[place].first
    while pool.store.chunks[slot].address + pool.store.chunks[slot].size <= address:
        slot = pool.store.chunks[slot].above
    return slot


cdef void add_region(Pool* pool, Region region, bint may_join, size_t side) noexcept nogil:
    """Add a region as one hole. With `may_join` it extends a region that ends where it starts."""
    cdef Chunk* chunks = pool.store.chunks
    cdef Region* regions = regions_of(pool)
    cdef size_t place = regions_below(pool, region.address)
    cdef Slot last, slot = take_slot(&pool.store)
    prepare_for_region(pool)
    chunks[slot].address = region.address
    chunks[slot].size = region.size
    chunks[slot].freed_at = 0
    chunks[slot].side = side
    chunks[slot].below = chunks[slot].above = NIL

    if may_join and place and end_of(&regions[place - 1]) == region.address:
        regions[place - 1].size += region.size
        regions[place - 1].zero_bytes = region.zero_bytes
        last = regions[place - 1].first
        while chunks[last].above != NIL:
            last = chunks[last].above
        chunks[last].above, chunks[slot].below = slot, last
        slot = merge_with_neighbours(pool, slot, False)
    else:
        region.first = slot
        memmove(regions + place + 1, regions + place, (pool.regions.length - place) * sizeof(Region))
        regions[place] = region
        pool.regions.length += 1
    add_hole(&pool.holes, chunks, slot)
    pool.regions_added += 1
    pool.pool_bytes += region.size
    pool.peak_pool_bytes = max(pool.peak_pool_bytes, pool.pool_bytes)


cdef bint is_free(const Pool* pool, size_t place, uint64_t safe_frontier) noexcept nogil:
    """Tell whether a region is all holes, and none of them still waits for the safe frontier."""
    cdef const Chunk* chunks = pool.store.chunks
    cdef Slot slot = regions_of(pool)[place].first
    while is_hole(&chunks[slot]) and chunks[slot].freed_at < max(safe_frontier, <uint64_t>1):
        slot = chunks[slot].above
    return slot == NIL


cdef uint64_t free_region_bytes(const Pool* pool, uint64_t safe_frontier) noexcept nogil:
    cdef uint64_t total = 0
    cdef size_t place
    for place in range(pool.regions.length):
        if is_free(pool, place, safe_frontier):
            total += regions_of(pool)[place].size
    return total


cdef bint remove_free_region(Pool* pool, uint64_t safe_frontier, Region* removed) noexcept nogil:
    """Take the lowest wholly free region out of the pool, if there is one."""
    cdef size_t place = 0
    while place < pool.regions.length and not is_free(pool, place, safe_frontier):
        place += 1
    if place == pool.regions.length:
        return False

    cdef Region* regions = regions_of(pool)
    removed[0] = regions[place]
    pool.regions.length -= 1
    memmove(regions + place, regions + place + 1, (pool.regions.length - place) * sizeof(Region))
    pool.pool_bytes -= removed.size

    cdef Slot above, slot = removed.first
    while slot != NIL:
        above = pool.store.chunks[slot].above
        remove_hole(&pool.holes, pool.store.chunks, slot)
        drop_slot(&pool.store, slot)
        slot = above
    return True


cdef void discard_holes(const Pool* pool, SubAllocator source) noexcept nogil:
    """Let the source take the pages behind each hole that does not wait for the safe frontier."""
    cdef const Chunk* chunk
    cdef Pages pages
    cdef Slot slot
    for slot in range(1, pool.store.capacity):
        chunk = &pool.store.chunks[slot]
        if is_hole(chunk) and chunk.freed_at == 0:
            pages = whole_pages(chunk.address, chunk.size)
            if pages.size:
                source.discard(pages.address, pages.size)
