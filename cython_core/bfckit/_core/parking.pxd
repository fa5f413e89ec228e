"""A short cut for NumPy's small arrays, which cannot afford a split and a merge each.

In an unbroken run of small requests, a chunk from that run is parked when it is freed: it stays whole, for the next
request of its size. Any other use of the pool ends the run and merges the parked chunks first. So they never count as
in use or stand in the way of a request, and none outlives the heap in which best fit chose its place.
"""

from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport GRAIN, GRAIN_BITS, NIL, Chunk, Slot, link_to, round_to_grain
from bfckit._core.intrinsics cimport unlikely
from bfckit._core.ownership cimport disown, mark_owned
from bfckit._core.pool cimport PARKED_SIZES, Pool, hand_out, leave_use, take_best_hole


cdef enum:
    MOST_SMALL_BYTES = PARKED_SIZES * GRAIN
    MOST_PARKED = 32


cdef void end_small_run(Pool* pool) noexcept nogil


cdef inline Slot* parked_of_size(Pool* pool, uint64_t size) noexcept nogil:
    return &pool.parking.newest[(size >> GRAIN_BITS) - 1]


cdef inline uint64_t own_small(Pool* pool, uint64_t num_bytes) noexcept nogil:
    """Return the address of an owned chunk, or 0 if the request needs more than a hole."""
    cdef uint64_t rounded = round_to_grain(num_bytes)
    cdef Slot* parked = parked_of_size(pool, rounded)
    cdef Slot slot = parked[0]
    if unlikely(slot == NIL):
        slot = take_best_hole(pool, rounded)
        if slot == NIL:
            return 0
        pool.parking.first_id = pool.parking.first_id or pool.last_allocation_id + 1
    else:
        parked[0] = pool.store.chunks[slot].right
        pool.parking.count -= 1
    cdef uint64_t address = hand_out(pool, slot, num_bytes)
    mark_owned(pool, slot)
    return address


cdef inline bint park(Pool* pool, uint64_t address) noexcept nogil:
    """Return false, with nothing changed, if the owned chunk at `address` has to be merged."""
    cdef Slot* link = link_to(&pool.store, address)
    if unlikely(pool.parking.first_id == 0 or pool.parking.count == MOST_PARKED or link[0] == NIL):
        return False
    cdef Chunk* chunk = &pool.store.chunks[link[0]]
    if unlikely(chunk.allocation_id < pool.parking.first_id or chunk.size > MOST_SMALL_BYTES):
        return False
    cdef Slot* parked = parked_of_size(pool, chunk.size)
    disown(pool, link[0])
    chunk.right = parked[0]
    parked[0] = leave_use(pool, link)
    pool.parking.count += 1
    return True
