"""Plain best fit under the pool's lock. It is inline because NumPy's smallest arrays cannot afford a call."""

from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport NIL, Slot, link_to, round_to_grain
from bfckit._core.holes cimport add_hole, best_hole, remove_hole
from bfckit._core.intrinsics cimport unlikely
from bfckit._core.lock cimport lock, unlock
from bfckit._core.ownership cimport mark_owned
from bfckit._core.pool cimport Pool, hand_out, merge_with_neighbours, trim
from bfckit._core.pool_owner cimport PoolOwner
from bfckit._core.serving cimport free_with_options


# The compiler would not inline the moves of the pool, which have several callers each.
cdef extern from *:
    """
    #ifdef __GNUC__
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    #endif
    """


cdef inline uint64_t take_hole(PoolOwner owner, uint64_t num_bytes, uint64_t* dirty_bytes) noexcept nogil:
    """Return an address, or 0 if the request needs `serving`. With `dirty_bytes` to set, its chunk is owned."""
    cdef Pool* pool = &owner.pool
    cdef uint64_t address = 0, rounded = round_to_grain(num_bytes)
    cdef Slot slot
    lock(&owner.lock)
    slot = best_hole(&pool.holes, pool.store.chunks, rounded) if owner.plain and pool.store.unused != NIL else NIL
    if not unlikely(slot == NIL):
        remove_hole(&pool.holes, pool.store.chunks, slot)
        trim(pool, slot, rounded)
        address = hand_out(pool, slot, num_bytes)
        if dirty_bytes != NULL:
            dirty_bytes[0] = mark_owned(pool, slot)
    unlock(&owner.lock)
    return address


cdef inline void free_chunk(PoolOwner owner, Slot* link) noexcept nogil:
    """Make a hole of the chunk in use that `link` holds. The caller holds the lock."""
    cdef Pool* pool = &owner.pool
    cdef Slot slot = link[0]
    link[0] = pool.store.chunks[slot].left
    pool.in_use_bytes -= pool.store.chunks[slot].size
    if unlikely(not owner.plain):
        free_with_options(owner, slot)
    else:
        add_hole(&pool.holes, pool.store.chunks, merge_with_neighbours(pool, slot, True))


cdef inline void release_owned(PoolOwner owner, uint64_t address) noexcept nogil:
    lock(&owner.lock)
    cdef Slot* link = link_to(&owner.pool.store, address)
    if unlikely(link[0] == NIL or not owner.pool.store.chunks[link[0]].owned):
        unlock(&owner.lock)
        return
    owner.pool.store.chunks[link[0]].owned = False
    owner.pool.owned_count -= 1
    free_chunk(owner, link)
    cdef bint was_the_last = owner.closed and owner.pool.owned_count == 0
    unlock(&owner.lock)
    if unlikely(was_the_last):
        owner.finish_closing()
