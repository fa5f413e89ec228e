"""The timing counter: a freed chunk stays unmerged until the safe frontier has passed its count."""

from bfckit._core.chunks cimport NIL, Chunk, is_hole
from bfckit._core.holes cimport add_hole, remove_hole
from bfckit._core.placement cimport holds
from bfckit._core.pool cimport absorb_above, merge_with_neighbours, regions_of
from bfckit._core.vector cimport clear_vector, reserve_items


cdef bint reserve_queue(Timing* timing, const Pool* pool) noexcept nogil:
    """Make room for every chunk to be queued once more, so that a free never needs memory."""
    cdef size_t room = timing.queue.length + pool.store.capacity
    return reserve_items(&timing.queue, room, sizeof(Slot)) and reserve_items(&timing.due, room, sizeof(Slot))


cdef void close_timing(Timing* timing) noexcept nogil:
    clear_vector(&timing.queue)
    clear_vector(&timing.due)


cdef inline void push(Vector* slots, Slot slot) noexcept nogil:
    (<Slot*>slots.items)[slots.length] = slot
    slots.length += 1


cdef void queue_freed(Timing* timing, Pool* pool, Slot slot) noexcept nogil:
    timing.count += 1
    pool.store.chunks[slot].freed_at = timing.count
    add_hole(&pool.holes, pool.store.chunks, slot)
    push(&timing.queue, slot)


cdef void collect_due(Timing* timing, Pool* pool, bint everything) noexcept nogil:
    """Drop the stale entries, and move the safe ones (or all) from the queue to `due`."""
    cdef Chunk* hole
    cdef Slot slot
    cdef size_t position, length = timing.queue.length
    timing.queue.length = timing.due.length = 0
    for position in range(length):
        slot = (<Slot*>timing.queue.items)[position]
        hole = &pool.store.chunks[slot]
        if not is_hole(hole):
            continue
        if hole.freed_at < timing.safe_frontier:
            hole.freed_at = 0
        push(&timing.due if everything or hole.freed_at == 0 else &timing.queue, slot)


cdef Slot remerge(Pool* pool, Slot slot, bint whatever_count) noexcept nogil:
    remove_hole(&pool.holes, pool.store.chunks, slot)
    slot = merge_with_neighbours(pool, slot, whatever_count)
    add_hole(&pool.holes, pool.store.chunks, slot)
    return slot


cdef void merge_safe_holes(Timing* timing, Pool* pool) noexcept nogil:
    collect_due(timing, pool, False)
    cdef Slot slot
    for slot in (<Slot*>timing.due.items)[:timing.due.length]:
        if is_hole(&pool.store.chunks[slot]):
            remerge(pool, slot, False)


cdef bint force_merge_queued(Timing* timing, Pool* pool, uint64_t wanted) noexcept nogil:
    """Merge queued holes in order, safe or not, until one has `wanted` bytes."""
    collect_due(timing, pool, True)
    cdef bint found = False
    cdef Slot slot, merged
    for slot in (<Slot*>timing.due.items)[:timing.due.length]:
        if not is_hole(&pool.store.chunks[slot]):
            continue
        if found:
            push(&timing.queue, slot)
            continue
        merged = remerge(pool, slot, True)
        if merged != slot and pool.store.chunks[merged].freed_at:
            push(&timing.queue, merged)
        found = pool.store.chunks[merged].size >= wanted
    return found


cdef bint force_merge_run(Timing* timing, Pool* pool, const Request* request) noexcept nogil:
    """Merge the lowest run of neighbouring holes that holds the request, if there is one.

    The queue loses track of some holes. TensorFlow never merges those, so its wholly free pool can refuse.
    """
    # Only a free or a new region makes a run longer.
    cdef uint64_t stamp = timing.count + pool.regions_added
    if request.rounded > pool.pool_bytes - pool.in_use_bytes:
        return False
    if stamp == timing.longest_run_stamp and request.rounded > timing.longest_run:
        return False

    cdef Chunk* chunks = pool.store.chunks
    cdef uint64_t run, longest = 0
    cdef Slot first, slot
    cdef size_t region
    for region in range(pool.regions.length):
        first = slot = regions_of(pool)[region].first
        run = 0
        while slot != NIL:
            if is_hole(&chunks[slot]):
                run += chunks[slot].size
                longest = max(longest, run)
                if holds(request, chunks[first].address, run):
                    merge_run(pool, first, run)
                    return True
            else:
                first, run = chunks[slot].above, 0
            slot = chunks[slot].above
    timing.longest_run, timing.longest_run_stamp = longest, stamp
    return False


cdef void merge_run(Pool* pool, Slot first, uint64_t size) noexcept nogil:
    cdef Chunk* chunks = pool.store.chunks
    remove_hole(&pool.holes, chunks, first)
    while chunks[first].size < size:
        remove_hole(&pool.holes, chunks, chunks[first].above)
        absorb_above(pool, first)
    add_hole(&pool.holes, chunks, first)
