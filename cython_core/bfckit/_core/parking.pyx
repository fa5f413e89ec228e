from bfckit._core.holes cimport add_hole
from bfckit._core.pool cimport merge_with_neighbours


cdef void end_small_run(Pool* pool) noexcept nogil:
    cdef Slot slot
    cdef size_t place
    for place in range(<size_t>PARKED_SIZES):
        while pool.parking.newest[place] != NIL:
            slot = pool.parking.newest[place]
            pool.parking.newest[place] = pool.store.chunks[slot].right
            add_hole(&pool.holes, pool.store.chunks, merge_with_neighbours(pool, slot, True))
    pool.parking.first_id = pool.parking.count = 0
