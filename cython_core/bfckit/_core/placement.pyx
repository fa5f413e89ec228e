"""Placement of the requests that plain best fit cannot serve: aligned, bounded in time, or at either end."""

from bfckit._core.chunks cimport GAP, LOWER, NIL, UPPER, Chunk, distance_to_aligned
from bfckit._core.holes cimport add_hole, best_filed_hole, file_newest, next_hole, remove_hole
from bfckit._core.pool cimport split, trim


cdef bint holds(const Request* request, uint64_t address, uint64_t size) noexcept nogil:
    return distance_to_aligned(address, request.alignment) + request.rounded <= size


cdef Slot carve(Pool* pool, const Request* request) noexcept nogil:
    """Cut the request's chunk out of the best hole and return it, or NIL if none will do."""
    cdef Slot slot = find_hole(pool, request, request.side)
    if slot == NIL:
        slot = find_hole(pool, request, GAP)
    if slot == NIL:
        return NIL
    remove_hole(&pool.holes, pool.store.chunks, slot)
    slot = carve_top(pool, slot, request) if request.side == UPPER else carve_bottom(pool, slot, request)
    pool.store.chunks[slot].side = request.side
    return slot


cdef size_t side_between_neighbours(const Pool* pool, Slot slot) noexcept nogil:
    """A merged hole of a partitioned pool belongs to the end that encloses it, else it is the gap."""
    cdef const Chunk* chunks = pool.store.chunks
    cdef Slot above = chunks[slot].above, below = chunks[slot].below
    if above != NIL and chunks[above].side == LOWER:
        return LOWER
    if below != NIL and chunks[below].side == UPPER:
        return UPPER
    return GAP


cdef Slot find_hole(Pool* pool, const Request* request, size_t side) noexcept nogil:
    cdef Chunk* chunks = pool.store.chunks
    file_newest(&pool.holes, chunks)
    cdef Slot slot = best_filed_hole(&pool.holes, chunks, request.rounded, side)
    while slot != NIL and not suits(&chunks[slot], request):
        slot = next_hole(&pool.holes, chunks, slot)
    return slot


cdef inline bint suits(const Chunk* hole, const Request* request) noexcept nogil:
    if request.freed_by and hole.freed_at > request.freed_by:
        return False
    return holds(request, hole.address, hole.size)


cdef Slot carve_bottom(Pool* pool, Slot slot, const Request* request) noexcept nogil:
    cdef Chunk* chunks = pool.store.chunks
    cdef uint64_t skipped = distance_to_aligned(chunks[slot].address, request.alignment)
    cdef Slot front = slot
    if skipped:
        slot = split(pool, front, skipped)
        chunks[front].side = LOWER
        add_hole(&pool.holes, chunks, front)
    trim(pool, slot, request.rounded)
    return slot


cdef Slot carve_top(Pool* pool, Slot slot, const Request* request) noexcept nogil:
    cdef Chunk* chunks = pool.store.chunks
    cdef uint64_t start = (chunks[slot].address + chunks[slot].size - request.rounded) & (0 - request.alignment)
    cdef Slot front = slot, back
    if start > chunks[front].address:
        slot = split(pool, front, start - chunks[front].address)
        add_hole(&pool.holes, chunks, front)
    if chunks[slot].size > request.rounded:
        back = split(pool, slot, request.rounded)
        chunks[back].side = UPPER
        add_hole(&pool.holes, chunks, back)
    return slot
