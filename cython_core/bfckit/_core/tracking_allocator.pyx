"""An adaptor that counts the bytes that pass through it."""

cimport cython
from libc.string cimport memcpy

from bfckit._core.errors import ClosedError, OptionError

from bfckit._core.arguments cimport flag_option, refuse_bookkeeping
from bfckit._core.attributes cimport Attributes
from bfckit._core.chunks cimport (
    NIL,
    Chunk,
    clear_store,
    drop_slot,
    enter_in_use,
    leave_in_use,
    link_to,
    reserve_slots,
    take_slot,
)
from bfckit._core.lock cimport lock, unlock
from bfckit._core.vector cimport clear_vector, reserve_items


cdef extern from "<time.h>" nogil:
    struct timespec:
        long long tv_sec
        long tv_nsec
    enum: TIME_UTC
    int timespec_get(timespec* now, int base)


cdef enum:
    # Each level is a C call, so a chain without a limit could overflow the stack.
    MOST_NESTED = 256


cdef inline int64_t now_micros() noexcept nogil:
    cdef timespec now
    timespec_get(&now, TIME_UTC)
    return now.tv_sec * 1_000_000 + now.tv_nsec // 1000


@cython.no_gc_clear
cdef class TrackingAllocator(Allocator):
    """Counts and records what is allocated through it. It keeps the wrapped allocator alive."""

    def __cinit__(self):
        clear_store(&self.live)

    def __init__(self, allocator, track_sizes=True):
        if not isinstance(allocator, Allocator):
            raise OptionError(f"a TrackingAllocator wraps an Allocator, not {allocator!r}")
        cdef Allocator wrapped = allocator
        wrapped.check_open()
        if nesting_of(wrapped) >= MOST_NESTED:
            raise OptionError(f"trackers nest at most {MOST_NESTED} deep")
        self.set_name(wrapped.name)
        self.allocator = wrapped
        self.tracks_sizes = flag_option("track_sizes", track_sizes) or wrapped.tracks_sizes
        self.closed = False

    def __dealloc__(self):
        clear_store(&self.live)
        clear_vector(&self.records)

    def get_sizes(self):
        """Return the total, peak and live bytes. The last two are 0 if sizes are not tracked."""
        lock_readable(self)
        cdef (uint64_t, uint64_t, uint64_t) sizes = (self.total_bytes, self.peak_bytes, self.live_bytes)
        unlock(&self.lock)
        return sizes

    @property
    def last_failure(self):
        """The wrapped allocator's latest `OutOfMemoryError`, if it keeps one."""
        return getattr(self.allocator, "last_failure", None)

    def get_stats(self):
        """Return the wrapped allocator's stats."""
        return wrapped_by(self).get_stats()

    def clear_stats(self):
        """Clear the wrapped allocator's stats."""
        return wrapped_by(self).clear_stats()

    def set_safe_frontier(self, count):
        """Raise the wrapped allocator's safe frontier."""
        wrapped_by(self).set_safe_frontier(count)

    def close(self):
        """Refuse further requests. Frees still work, the figures stay readable, and the wrapped allocator is open."""
        lock(&self.lock)
        self.closed = True
        unlock(&self.lock)

    def _out_of_memory(self, num_bytes, failure):
        return self.allocator._out_of_memory(num_bytes, failure)

    cdef object read_failure(self):
        return self.allocator.read_failure()

    def _read_records(self, bint hand_over):
        """Return the sizes, and the records as pairs of 64-bit words, both of one moment."""
        cdef Vector copy = Vector(NULL, 0, 0)
        lock_readable(self)
        cdef (uint64_t, uint64_t, uint64_t) sizes = (self.total_bytes, self.peak_bytes, self.live_bytes)
        cdef size_t count = self.records.length
        cdef bint copied = hand_over or reserve_items(&copy, count, sizeof(Record))
        if hand_over:
            copy, self.records = self.records, copy
            self.closed = self.handed_over = True
        elif copied and count:
            memcpy(copy.items, self.records.items, count * sizeof(Record))
        unlock(&self.lock)
        if not copied:
            refuse_bookkeeping()
        try:
            return sizes, (<char*>copy.items)[:count * sizeof(Record)] if count else b""
        finally:
            clear_vector(&copy)

    cdef uint64_t try_allocate(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes
    ) except 1 nogil:
        if self.closed:
            return self.refuse_closed()
        cdef uint64_t address = self.allocator.try_allocate(alignment, num_bytes, attributes)
        if address == 0:
            return 0
        cdef Allocation allocation = Allocation(num_bytes, num_bytes, 0)
        if self.tracks_sizes:
            self.allocator.describe(address, &allocation)
        cdef int64_t micros = now_micros()

        lock(&self.lock)
        cdef bint closed = self.closed
        cdef bint entered = not closed and enter_allocation(self, address, &allocation, micros)
        unlock(&self.lock)
        if entered:
            return address
        self.allocator.deallocate(address)
        return self.refuse_closed() if closed else refuse_bookkeeping()

    cdef int deallocate(self, uint64_t address) except -1 nogil:
        if address == 0:
            return 0
        cdef int64_t micros = now_micros()
        # The address leaves our table first: once freed, another thread may be given it.
        lock(&self.lock)
        cdef int64_t allocation_id = leave_allocation(self, address, micros)
        unlock(&self.lock)
        cdef Allocation current = Allocation(0, 0, allocation_id)
        if allocation_id and self.allocator.tracks_sizes:
            # Freed behind our back, the address may be someone else's by now.
            self.allocator.describe(address, &current)
        if allocation_id == 0 or current.allocation_id != allocation_id:
            return self.refuse_address(address)
        return self.allocator.deallocate(address)

    cdef int describe(self, uint64_t address, Allocation* allocation) except -1 nogil:
        cdef Chunk* chunk
        lock(&self.lock)
        cdef Slot slot = link_to(&self.live, address)[0]
        if slot != NIL:
            chunk = &self.live.chunks[slot]
            allocation[0] = Allocation(chunk.requested_size, chunk.size, chunk.allocation_id)
        unlock(&self.lock)
        return self.refuse_address(address) if slot == NIL else 0


cdef int nesting_of(Allocator allocator) noexcept:
    cdef int depth = 0
    while isinstance(allocator, TrackingAllocator):
        allocator = (<TrackingAllocator>allocator).allocator
        depth += 1
    return depth


cdef Allocator wrapped_by(TrackingAllocator tracker):
    if tracker.allocator is None or tracker.handed_over:
        tracker.refuse_closed()
    return tracker.allocator


cdef int lock_readable(TrackingAllocator tracker) except -1:
    lock(&tracker.lock)
    if tracker.handed_over:
        unlock(&tracker.lock)
        raise ClosedError(f"the tracker of {tracker.name!r} has handed its records over: only frees still work")
    return 0


cdef inline void record(TrackingAllocator tracker, int64_t micros, int64_t num_bytes) noexcept nogil:
    (<Record*>tracker.records.items)[tracker.records.length] = Record(micros, num_bytes)
    tracker.records.length += 1


cdef inline bint enter_allocation(
    TrackingAllocator tracker, uint64_t address, const Allocation* allocation, int64_t micros
) noexcept nogil:
    cdef size_t room = tracker.records.length + tracker.live.count + 2
    if not (reserve_slots(&tracker.live, 1) and reserve_items(&tracker.records, room, sizeof(Record))):
        return False
    # Being given an address that we hold means that it was freed behind our back.
    leave_allocation(tracker, address, micros)

    tracker.last_allocation_id += 1
    cdef Slot slot = take_slot(&tracker.live)
    cdef Chunk* chunk = &tracker.live.chunks[slot]
    chunk.address = address
    chunk.requested_size = allocation.requested_size
    chunk.size = allocation.allocated_size
    chunk.allocation_id = allocation.allocation_id if tracker.allocator.tracks_sizes else tracker.last_allocation_id
    enter_in_use(&tracker.live, slot)

    record(tracker, micros, chunk.size)
    tracker.total_bytes += chunk.size
    if tracker.tracks_sizes:
        tracker.live_bytes += chunk.size
        tracker.peak_bytes = max(tracker.peak_bytes, tracker.live_bytes)
    return True


cdef inline int64_t leave_allocation(TrackingAllocator tracker, uint64_t address, int64_t micros) noexcept nogil:
    """Return the allocation's id, or 0 if we hold none at `address`."""
    cdef Slot slot = leave_in_use(&tracker.live, address)
    if slot == NIL:
        return 0
    cdef int64_t size = tracker.live.chunks[slot].size, allocation_id = tracker.live.chunks[slot].allocation_id
    drop_slot(&tracker.live, slot)
    if tracker.tracks_sizes and not tracker.handed_over:
        tracker.live_bytes -= size
        record(tracker, micros, -size)
    return allocation_id
