"""The full course of a request: place it, grow, force merges, collect regions, wait, and fail.

No function here holds the pool's lock while a sub-allocator or any Python code runs.
"""

from cpython.exc cimport PyErr_CheckSignals

from time import monotonic, sleep

from bfckit._core.errors import InvalidRequestError

from bfckit._core.arguments cimport check_request, refuse_bookkeeping
from bfckit._core.attributes cimport read_freed_by
from bfckit._core.chunks cimport GAP, GRAIN, LOWER, NIL, UPPER, reserve_slots, round_to_grain
from bfckit._core.growth cimport obtain_region, refuse_region, region_fault
from bfckit._core.history cimport record_action, record_allocation, reserve_history
from bfckit._core.holes cimport add_hole
from bfckit._core.lock cimport lock, unlock
from bfckit._core.ownership cimport mark_owned
from bfckit._core.placement cimport SLOTS_PER_PLACEMENT, Request, carve, side_between_neighbours
from bfckit._core.pool cimport Pool, Region, hand_out, merge_with_neighbours
from bfckit._core.regions cimport add_region, free_region_bytes, overlaps_pool, reserve_region
from bfckit._core.snapshot cimport Totals, is_unchanged, totals_of
from bfckit._core.timing cimport force_merge_queued, force_merge_run, merge_safe_holes, queue_freed, reserve_queue

# A waiting request polls, so that no free has to look for waiters.
cdef double POLL_SECONDS = 0.001


cdef uint64_t serve(
    PoolOwner owner, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes, uint64_t* dirty_bytes
) except 1 nogil:
    cdef Request request = Request(
        num_bytes, round_to_grain(num_bytes), max(alignment, <uint64_t>GRAIN), 0, LOWER, dirty_bytes
    )
    check_request(alignment, num_bytes)
    if owner.closed:
        return owner.refuse_closed()
    if attributes != NULL and attributes.upper_end:
        request.side = UPPER
        if not owner.enable_spatial_partitioning:
            return refuse_upper_end()
    if num_bytes == 0:
        return 0

    read_freed_by(attributes, &request.freed_by)
    cdef bint waits = owner.allow_retry_on_failure and (attributes == NULL or attributes.retry_on_failure)
    # No free can make room for a request above the limit.
    if waits and request.rounded <= owner.memory_limit:
        return attempt_until_timeout(owner, &request, attributes)
    return attempt(owner, &request, attributes == NULL or not attributes.failure_is_expected)


cdef void free_with_options(PoolOwner owner, Slot slot) noexcept nogil:
    """Make a hole of a chunk that has just left use. The caller holds the lock."""
    cdef Pool* pool = &owner.pool
    if owner.record_history:
        record_action(&owner.history, pool)
    if owner.timing_counter:
        queue_freed(&owner.timing, pool, slot)
        return
    slot = merge_with_neighbours(pool, slot, True)
    if owner.enable_spatial_partitioning:
        pool.store.chunks[slot].side = side_between_neighbours(pool, slot)
    add_hole(&pool.holes, pool.store.chunks, slot)


cdef int refuse_upper_end() except -1 nogil:
    with gil:
        raise InvalidRequestError("a request from the upper end needs enable_spatial_partitioning=True")


cdef uint64_t attempt_until_timeout(PoolOwner owner, Request* request, const Attributes* attributes) except 1 nogil:
    cdef uint64_t address = attempt(owner, request, False)
    cdef double deadline = 0
    cdef bint last = False
    while address == 0 and not last:
        with gil:
            deadline = deadline or monotonic() + owner.retry_seconds
            sleep(POLL_SECONDS)
            PyErr_CheckSignals()
            last = monotonic() >= deadline
        read_freed_by(attributes, &request.freed_by)
        address = attempt(owner, request, last)
    return address


cdef uint64_t attempt(PoolOwner owner, const Request* request, bint notes_failure) except 1 nogil:
    """Try everything short of waiting."""
    lock_with_room(owner)
    if owner.timing_counter:
        merge_safe_holes(&owner.timing, &owner.pool)
    cdef Totals searched
    cdef uint64_t address = place(owner, request)
    if address == 0:
        searched = totals_of(&owner.pool)
    unlock(&owner.lock)
    if address:
        return address

    owner.enter_gate()
    try:
        address = grow_and_place(owner, request, &searched)
        if address == 0 and owner.garbage_collection and collect_regions(owner, request):
            address = grow_and_place(owner, request, &searched)
    finally:
        owner.gate.leave()
    if address:
        return address

    lock_with_room(owner)
    address = place_if_changed(owner, request, &searched)
    if address == 0 and owner.timing_counter and request.freed_by == 0:
        address = force_merge_and_place(owner, request)
    if address == 0 and notes_failure:
        owner.note_failure(request.rounded)
    unlock(&owner.lock)
    return address


cdef bint reserve_records(PoolOwner owner) noexcept nogil:
    """Get all the host memory that a new region, a placement and its later free can need."""
    return (
        reserve_slots(&owner.pool.store, 1 + SLOTS_PER_PLACEMENT)
        and reserve_region(&owner.pool)
        and (not owner.timing_counter or reserve_queue(&owner.timing, &owner.pool))
        and (not owner.record_history or reserve_history(&owner.history, &owner.pool))
    )


cdef int lock_with_room(PoolOwner owner) except -1 nogil:
    owner.lock_open()
    if reserve_records(owner):
        return 0
    unlock(&owner.lock)
    return refuse_bookkeeping()


cdef uint64_t place(PoolOwner owner, const Request* request) noexcept nogil:
    cdef Slot slot = carve(&owner.pool, request)
    if slot == NIL:
        return 0
    cdef uint64_t address = hand_out(&owner.pool, slot, request.num_bytes)
    if request.dirty_bytes != NULL:
        request.dirty_bytes[0] = mark_owned(&owner.pool, slot)
    if owner.record_history:
        record_allocation(&owner.history, &owner.pool, slot)
    return address


cdef uint64_t place_if_changed(PoolOwner owner, const Request* request, const Totals* searched) noexcept nogil:
    """Search again only if another thread has been at the pool."""
    return 0 if is_unchanged(&owner.pool, searched) else place(owner, request)


cdef uint64_t force_merge_and_place(PoolOwner owner, const Request* request) noexcept nogil:
    cdef uint64_t address = 0
    if force_merge_queued(&owner.timing, &owner.pool, request.rounded):
        address = place(owner, request)
    if address == 0 and force_merge_run(&owner.timing, &owner.pool, request):
        address = place(owner, request)
    return address


cdef uint64_t grow_and_place(PoolOwner owner, const Request* request, const Totals* searched) except 1 nogil:
    """The caller is inside the gate, so the pool's size holds still."""
    cdef Pool* pool = &owner.pool
    cdef Region region
    lock_with_room(owner)
    cdef uint64_t address = place_if_changed(owner, request, searched)
    unlock(&owner.lock)
    if address or (owner.enable_spatial_partitioning and pool.pool_bytes):
        return address
    cdef uint64_t asked = obtain_region(
        &owner.growth, owner.sub_allocator, pool.pool_bytes, request.alignment, request.rounded, &region
    )
    if asked == 0:
        return 0
    cdef const char* fault = region_fault(&region, asked)

    lock(&owner.lock)
    cdef bint overlaps = overlaps_pool(pool, &region)
    cdef bint added = not overlaps and not fault and reserve_records(owner)
    if added:
        add_region(pool, region, owner.joins_regions, GAP if owner.enable_spatial_partitioning else LOWER)
        address = place(owner, request)
    unlock(&owner.lock)
    if overlaps:
        # It is not given back, since that could free memory which the pool is using.
        return refuse_region(&region, "overlaps the pool")
    if not added:
        owner.sub_allocator.return_region(&region)
        return refuse_region(&region, fault) if fault else refuse_bookkeeping()
    return address


cdef bint collect_regions(PoolOwner owner, const Request* request) except -1 nogil:
    """Return the wholly free regions if that leaves the limit with room for the request."""
    cdef uint64_t returned_bytes = 0
    lock(&owner.lock)
    cdef uint64_t kept_bytes = owner.pool.pool_bytes - free_region_bytes(&owner.pool, 0)
    unlock(&owner.lock)
    if kept_bytes + request.rounded <= owner.memory_limit:
        owner.return_free_regions(&returned_bytes)
    return returned_bytes != 0
