"""What a tracker and a recorder share: they pass each request on, and keep an event for it."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memcpy

from bfckit._core.errors import ClosedError, EventLimitError, OptionError

from bfckit._core.allocator cimport Allocation
from bfckit._core.arguments cimport flag_option, refuse_bookkeeping, unsigned_option
from bfckit._core.attributes cimport Attributes
from bfckit._core.chunks cimport NIL, Slot, clear_store, drop_slot, enter_in_use, link_to, reserve_slots, take_slot
from bfckit._core.fork_guard cimport guard_against_fork
from bfckit._core.lock cimport lock, unlock
from bfckit._core.vector cimport clear_vector, reserve_items


cdef enum:
    # Each level is a C call, so a chain without a limit could overflow the stack.
    MOST_NESTED = 256


@cython.no_gc_clear
cdef class Adaptor(Allocator):
    """Wraps an allocator, and keeps it alive."""

    def __cinit__(self):
        clear_store(&self.live)
        self.fork_guard = guard_against_fork(&self.lock, None)

    def __init__(self, allocator, track_sizes=True, *, max_events=10_000_000):
        if not isinstance(allocator, Allocator):
            raise OptionError(f"a {type(self).__name__} wraps an Allocator, not {allocator!r}")
        cdef Allocator wrapped = allocator
        wrapped.check_open()
        if nesting_of(wrapped) >= MOST_NESTED:
            raise OptionError(f"trackers and recorders nest at most {MOST_NESTED} deep")
        self.set_name(wrapped.name)
        self.allocator = wrapped
        self.tracks_sizes = flag_option("track_sizes", track_sizes) or wrapped.tracks_sizes
        self.max_events = unsigned_option("max_events", max_events)
        self.is_host_memory, self.calls_python = wrapped.is_host_memory, wrapped.calls_python
        self.closed = False

    def __dealloc__(self):
        clear_store(&self.live)
        clear_vector(&self.events)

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

    cdef uint64_t try_allocate(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes
    ) except 1 nogil:
        if self.closed:
            return self.refuse_closed()
        cdef uint64_t address = self.allocator.try_allocate(alignment, num_bytes, attributes)
        return admit(self, address, num_bytes, False) if address else count_failure(self, num_bytes, attributes)

    cdef uint64_t try_own(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes, bint zeroed
    ) except 1 nogil:
        if self.closed:
            return self.refuse_closed()
        cdef uint64_t address = self.allocator.try_own(alignment, num_bytes, attributes, zeroed)
        return admit(self, address, num_bytes, True) if address else count_failure(self, num_bytes, attributes)

    cdef int deallocate(self, uint64_t address) except -1 nogil:
        if address == 0:
            return 0
        cdef int64_t allocation_id = dismiss(self, address, False)
        if allocation_id < 0:
            return self.refuse_owned(address)
        cdef Allocation current = Allocation(0, 0, allocation_id)
        if allocation_id and self.allocator.tracks_sizes:
            # Freed behind our back, the address may be someone else's by now.
            self.allocator.describe(address, &current)
        if allocation_id == 0 or current.allocation_id != allocation_id:
            return self.refuse_address(address)
        return self.allocator.deallocate(address)

    cdef void release(self, uint64_t address) noexcept nogil:
        if dismiss(self, address, True) > 0:
            self.allocator.release(address)

    cdef int describe(self, uint64_t address, Allocation* allocation) except -1 nogil:
        cdef Chunk* chunk
        lock(&self.lock)
        cdef Slot slot = link_to(&self.live, address)[0]
        if slot != NIL:
            chunk = &self.live.chunks[slot]
            allocation[0] = Allocation(chunk.requested_size, chunk.size, chunk.allocation_id)
        unlock(&self.lock)
        return self.refuse_address(address) if slot == NIL else 0

    cdef void write_event(self, void* event, const Chunk* chunk, bint is_free) noexcept nogil:
        pass

    cdef int lock_readable(self) except -1:
        lock(&self.lock)
        if self.handed_over:
            unlock(&self.lock)
            raise ClosedError(f"the tracker of {self.name!r} has handed its records over: only frees still work")
        return 0

    cdef bytes copy_events(self, Sizes* sizes, bint partial, bint hand_over):
        """Return the events and set the sizes, both of one moment."""
        cdef Vector taken = Vector(NULL, 0, 0)
        self.lock_readable()
        cdef size_t size = self.events.length * self.event_size
        cdef bint refused = self.dropped_events and not partial
        sizes[0] = self.sizes
        if hand_over and not refused:
            taken, self.events = self.events, taken
            self.closed = self.handed_over = True
        unlock(&self.lock)
        if refused:
            raise EventLimitError(
                f"the {type(self).__name__} of {self.name!r} stopped at max_events={self.max_events:,} and missed "
                f"{self.dropped_events:,} more: raise max_events, or pass partial=True for those that it kept"
            )
        try:
            events = PyBytes_FromStringAndSize(<char*>taken.items, size)
        finally:
            clear_vector(&taken)
        if size and not hand_over:
            self.lock_readable()
            memcpy(<char*>events, self.events.items, size)
            unlock(&self.lock)
        return events


cdef int nesting_of(Allocator allocator) noexcept:
    cdef int depth = 0
    while isinstance(allocator, Adaptor):
        allocator = (<Adaptor>allocator).allocator
        depth += 1
    return depth


cdef Allocator wrapped_by(Adaptor adaptor):
    if adaptor.allocator is None or adaptor.handed_over:
        adaptor.refuse_closed()
    return adaptor.allocator


cdef uint64_t count_failure(Adaptor adaptor, uint64_t num_bytes, const Attributes* attributes) noexcept nogil:
    if num_bytes and (attributes == NULL or not attributes.failure_is_expected):
        lock(&adaptor.lock)
        adaptor.failed_requests += 1
        unlock(&adaptor.lock)
    return 0


cdef inline uint64_t admit(Adaptor adaptor, uint64_t address, uint64_t num_bytes, bint owned) except 1 nogil:
    """Take note of what the wrapped allocator has handed out, or else give it back."""
    cdef Allocation allocation = Allocation(num_bytes, num_bytes, 0)
    if adaptor.tracks_sizes:
        adaptor.allocator.describe(address, &allocation)

    lock(&adaptor.lock)
    cdef bint closed = adaptor.closed
    cdef bint entered = not closed and enter_allocation(adaptor, address, &allocation, owned)
    unlock(&adaptor.lock)
    if entered:
        return address
    if owned:
        adaptor.allocator.release(address)
    else:
        adaptor.allocator.deallocate(address)
    return adaptor.refuse_closed() if closed else refuse_bookkeeping()


cdef inline int64_t dismiss(Adaptor adaptor, uint64_t address, bint owned) noexcept nogil:
    # The address leaves our table first: once freed, another thread may be given it.
    lock(&adaptor.lock)
    cdef int64_t allocation_id = leave_allocation(adaptor, address, owned)
    unlock(&adaptor.lock)
    return allocation_id


cdef inline void keep_event(Adaptor adaptor, const Chunk* chunk, bint is_free) noexcept nogil:
    cdef Vector* events = &adaptor.events
    if events.length == adaptor.max_events:
        adaptor.dropped_events += 1
        return
    adaptor.write_event(<char*>events.items + events.length * adaptor.event_size, chunk, is_free)
    events.length += 1


cdef inline bint enter_allocation(
    Adaptor adaptor, uint64_t address, const Allocation* allocation, bint owned
) noexcept nogil:
    cdef size_t room = min(<uint64_t>adaptor.events.length + adaptor.live.count + 2, adaptor.max_events)
    if not (reserve_slots(&adaptor.live, 1) and reserve_items(&adaptor.events, room, adaptor.event_size)):
        return False
    # Being given an address that we hold means that it was freed behind our back.
    leave_allocation(adaptor, address, False)

    adaptor.last_allocation_id += 1
    cdef Slot slot = take_slot(&adaptor.live)
    cdef Chunk* chunk = &adaptor.live.chunks[slot]
    chunk.address = address
    chunk.requested_size = allocation.requested_size
    chunk.size = allocation.allocated_size
    chunk.allocation_id = allocation.allocation_id if adaptor.allocator.tracks_sizes else adaptor.last_allocation_id
    chunk.owned = owned
    enter_in_use(&adaptor.live, slot)

    keep_event(adaptor, chunk, False)
    cdef Sizes* sizes = &adaptor.sizes
    sizes.total_bytes += chunk.size
    if adaptor.tracks_sizes:
        sizes.live_bytes += chunk.size
        sizes.peak_bytes = max(sizes.peak_bytes, sizes.live_bytes)
    return True


cdef inline int64_t leave_allocation(Adaptor adaptor, uint64_t address, bint owned) noexcept nogil:
    """Return the allocation's id; 0 if we hold none at `address`, and -1 if it is not as `owned` says."""
    cdef Slot* link = link_to(&adaptor.live, address)
    cdef Slot slot = link[0]
    if slot == NIL:
        return 0
    cdef Chunk* chunk = &adaptor.live.chunks[slot]
    if chunk.owned != owned:
        return -1
    link[0] = chunk.left
    drop_slot(&adaptor.live, slot)
    if adaptor.tracks_sizes and not adaptor.handed_over:
        adaptor.sizes.live_bytes -= chunk.size
        keep_event(adaptor, chunk, True)
    return chunk.allocation_id
