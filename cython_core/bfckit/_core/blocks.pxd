"""Blocks from the system, kept in a chunk store under the aligned address that was handed out."""

from libc.stdint cimport uint64_t

from bfckit._core.chunks cimport (
    NIL,
    Chunk,
    ChunkStore,
    Slot,
    distance_to_aligned,
    drop_slot,
    enter_in_use,
    link_to,
    reserve_slots,
    take_slot,
)


cdef inline Chunk* enter_block(ChunkStore* store, void* block, uint64_t size, uint64_t alignment) noexcept nogil:
    """Return the new record, or NULL if the host has no memory for it."""
    if not reserve_slots(store, 1):
        return NULL
    cdef Slot slot = take_slot(store)
    cdef Chunk* record = &store.chunks[slot]
    record.address = <size_t>block + distance_to_aligned(<size_t>block, alignment)
    record.size = size
    record.freed_at = <size_t>block  # Only holes have a use for this field.
    record.owned = False
    enter_in_use(store, slot)
    return record


cdef inline void* block_of(const Chunk* record) noexcept nogil:
    return <void*><size_t>record.freed_at


cdef inline bint remove_block(ChunkStore* store, uint64_t address, bint owned, Chunk* record) noexcept nogil:
    """Remove the block at `address` if it is as `owned` says. Either way, `record` tells what was there."""
    cdef Slot* link = link_to(store, address)
    cdef Slot slot = link[0]
    if slot == NIL:
        record.owned = False
        return False
    record[0] = store.chunks[slot]
    if record.owned != owned:
        return False
    link[0] = record.left
    drop_slot(store, slot)
    return True
