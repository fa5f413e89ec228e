"""The life of a pool: the views of it, and giving its regions back."""

cimport cython
from cpython.exc cimport PyErr_Fetch, PyErr_Restore
from cpython.object cimport PyObject
from libc.string cimport memset

from bfckit._core.errors import InvalidAddressError, InvariantError, OptionError, SubAllocatorError
from bfckit._core.stats import AllocatorStats

from bfckit._core.arguments cimport refuse_bookkeeping, unsigned_option
from bfckit._core.chunks cimport GAP, LOWER, NIL, Slot, clear_store, is_hole
from bfckit._core.fork_guard cimport guard_against_fork
from bfckit._core.growth cimport plan_growth
from bfckit._core.history cimport close_history
from bfckit._core.host_memory cimport HostMemory
from bfckit._core.invariants cimport broken_invariant
from bfckit._core.lock cimport lock, unlock
from bfckit._core.pool cimport Region
from bfckit._core.regions cimport add_region, chunk_around, discard_holes, remove_free_region, reserve_region
from bfckit._core.snapshot cimport Totals, capture_pool, clear_capture, is_unchanged, totals_of
from bfckit._core.timing cimport close_timing
from bfckit._core.vector cimport Vector, clear_vector


cdef extern from "Python.h":
    # Inside `__del__`, true only when the cycle collector is the caller.
    bint PyObject_GC_IsFinalized(object instance)


cdef enum:
    DEFAULT_SPLIT_THRESHOLD = 128 << 20
    # A failure copies a heap up to this size at once. A larger one is copied when asked for, if it has
    # not changed, so that failing stays cheap.
    MOST_CHUNKS_COPIED_ON_FAILURE = 50_000


@cython.internal
cdef class LateCloser:
    """Closes a pool at the next collection, once the finalizers that may still use its memory have run."""

    cdef PoolOwner owner
    cdef object cycle

    def __cinit__(self, PoolOwner owner):
        self.owner, self.cycle = owner, self

    def __del__(self):
        PoolOwner.close(self.owner)


@cython.no_gc_clear
cdef class PoolOwner(PoolOptions):
    """All of `BFCAllocator` but serving requests."""

    def __cinit__(self):
        clear_store(&self.pool.store)
        self.gate = Gate()
        self.fork_guard = guard_against_fork(&self.lock, self.gate)

    def __init__(self, memory_limit, *, sub_allocator, **options):
        PoolOptions.__init__(self, memory_limit, **options)
        if sub_allocator is not None and not isinstance(sub_allocator, SubAllocator):
            raise OptionError(f"sub_allocator must be an instance of SubAllocator, not {sub_allocator!r}")

        self.sub_allocator = HostMemory() if sub_allocator is None else sub_allocator
        self.joins_regions = self.sub_allocator.supports_coalescing()
        self.is_host_memory = self.sub_allocator.is_host_memory()
        self.calls_python = self.sub_allocator.is_python_subclass
        self.growth = plan_growth(self.memory_limit, self.allow_growth)
        self.pool.split_threshold = DEFAULT_SPLIT_THRESHOLD
        if self.fragmentation_fraction > 0:
            self.pool.split_threshold = max(<uint64_t>(self.fragmentation_fraction * self.memory_limit), <uint64_t>1)
        self.plain = not (self.timing_counter or self.enable_spatial_partitioning or self.record_history)
        self.closed = False

    def __del__(self):
        # Native regions wait for `__dealloc__`. A Python sub-allocator may be torn down by then.
        if self.closed or not self.sub_allocator.is_python_subclass:
            return
        if PyObject_GC_IsFinalized(self):
            LateCloser(self)
        else:
            self.return_all_regions()

    def __dealloc__(self):
        clear_capture(&self.failure_capture)
        if not self.closed:
            self.return_all_regions()

    def close(self):
        """End the allocator's use and give its regions back. One with a Buffer or an array waits for the last."""
        if self.closed:
            return
        self.enter_gate()
        lock(&self.lock)
        self.closed, self.plain = True, False
        cdef bint has_owners = self.pool.owned_count != 0
        if has_owners:
            self.free_raw_chunks()
        unlock(&self.lock)
        try:
            if has_owners:
                return_unused(self)
        finally:
            self.gate.leave()
            if self.pool.owned_count == 0:
                self.return_all_regions()

    def get_stats(self):
        """Return an `AllocatorStats`."""
        self.lock_open()
        cdef Totals totals = totals_of(&self.pool)
        unlock(&self.lock)
        return AllocatorStats(
            num_allocs=totals.allocation_count,
            bytes_in_use=totals.in_use_bytes,
            peak_bytes_in_use=totals.peak_bytes,
            largest_alloc_size=totals.largest_allocation_bytes,
            bytes_limit=self.memory_limit,
            peak_allocated_bytes=totals.peak_bytes,
            largest_free_block_bytes=totals.largest_free_bytes,
            pool_bytes=totals.pool_bytes,
            peak_pool_bytes=totals.peak_pool_bytes,
        )

    def clear_stats(self):
        """Zero the count and the largest size, and set the peak to current use. Return `True`."""
        self.lock_open()
        self.pool.ids_before_clear = self.pool.last_allocation_id
        self.pool.peak_in_use_bytes = self.pool.in_use_bytes
        self.pool.largest_allocation = 0
        unlock(&self.lock)
        return True

    def set_safe_frontier(self, count):
        """Declare the frees with a timing count below `count` safe to merge. The frontier only rises."""
        cdef uint64_t frontier = unsigned_option("the safe frontier", count)
        self.lock_open()
        self.timing.safe_frontier = max(self.timing.safe_frontier, frontier)
        unlock(&self.lock)

    @property
    def timing_count(self):
        """The count that the latest free took: 0 before the first, and without a timing counter."""
        self.lock_open()
        cdef uint64_t count = self.timing.count
        unlock(&self.lock)
        return count

    def release_free_regions(self):
        """Give every wholly free region back to the sub-allocator, and return their bytes.

        On Linux, `HostMemory` also gives back the pages behind the holes of the other regions.
        """
        self.check_open()
        self.enter_gate()
        try:
            return return_unused(self)
        finally:
            self.gate.leave()

    def check_invariants(self):
        """Check every chunk, index and total against the others. Raise `InvariantError` on damage."""
        lock(&self.lock)
        cdef const char* fault = broken_invariant(&self.pool, self.timing_counter, self.enable_spatial_partitioning)
        unlock(&self.lock)
        if fault:
            raise InvariantError(f"the heap of {self.name!r} is damaged: {fault.decode()}")

    def _snapshot(self):
        cdef Snapshot snapshot = Snapshot()
        self.lock_open()
        cdef bint captured = self.capture(&snapshot.capture)
        unlock(&self.lock)
        if not captured:
            refuse_bookkeeping()
        return snapshot

    def _last_failure(self):
        return self.read_failure()

    def _complete(self, Snapshot snapshot not None):
        """Copy the chunks into a failure's snapshot that lacks them, if they are as they were."""
        lock(&self.lock)
        if snapshot.capture.words == NULL and not self.closed and is_unchanged(&self.pool, &snapshot.capture.totals):
            self.capture(&snapshot.capture)
        unlock(&self.lock)

    cdef object read_failure(self):
        cdef Snapshot snapshot = Snapshot()
        lock(&self.lock)
        cdef uint64_t requested_bytes = self.failed_bytes
        cdef bint is_new = self.failure_is_new
        if is_new:
            snapshot.capture = self.failure_capture
            self.failure_capture.words, self.failure_is_new = NULL, False
        unlock(&self.lock)
        if is_new:
            self.failure_snapshot = snapshot
        return (requested_bytes, self.failure_snapshot) if requested_bytes else None

    cdef void free_raw_chunks(self) noexcept nogil:
        """The caller holds the lock."""
        pass

    cdef void finish_closing(self) noexcept with gil:
        """The last owner has gone, perhaps while an exception is on its way up."""
        cdef PyObject* error[3]
        PyErr_Fetch(&error[0], &error[1], &error[2])
        # If this thread is inside the gate, it is in `close`, which does the rest.
        if not self.gate.is_held_here():
            return_all_or_report(self)
        PyErr_Restore(error[0], error[1], error[2])

    cdef int return_all_regions(self) except -1:
        self.enter_gate()
        lock(&self.lock)
        cdef Vector regions = self.pool.regions
        self.closed, self.plain = True, False
        clear_store(&self.pool.store)
        empty = self.pool.store
        memset(&self.pool, 0, sizeof(Pool))
        self.pool.store = empty
        close_timing(&self.timing)
        close_history(&self.history)
        unlock(&self.lock)
        self.gate.leave()

        # One region that cannot be returned must not keep the others.
        errors = []
        cdef Region region
        for region in (<Region*>regions.items)[:regions.length]:
            try:
                self.sub_allocator.return_region(&region)
            except BaseException as error:
                errors.append(error)
        clear_vector(&regions)
        if errors:
            raise errors[0]
        return 0

    cdef int enter_gate(self) except -1 nogil:
        if not self.gate.enter():
            with gil:
                raise SubAllocatorError(f"{self.name!r} cannot grow, shrink or close from inside its sub-allocator")
        return 0

    cdef int lock_open(self) except -1 nogil:
        lock(&self.lock)
        if self.closed:
            unlock(&self.lock)
            return self.refuse_closed()
        return 0

    cdef bint capture(self, Capture* capture) noexcept nogil:
        return capture_pool(capture, &self.pool, self.timing_counter, &self.history if self.record_history else NULL)

    cdef void note_failure(self, uint64_t requested_bytes) noexcept nogil:
        """The caller holds the lock."""
        cdef bint same_heap = self.failed_bytes and is_unchanged(&self.pool, &self.failure_capture.totals)
        self.failed_bytes = requested_bytes
        if same_heap:
            return
        self.failure_is_new = True
        clear_capture(&self.failure_capture)
        self.failure_capture.totals = totals_of(&self.pool)
        if self.pool.store.count <= MOST_CHUNKS_COPIED_ON_FAILURE:
            self.capture(&self.failure_capture)

    cdef int return_free_regions(self, uint64_t* returned_bytes) except -1 nogil:
        """The caller is inside the gate."""
        cdef Region region
        cdef bint found, returned
        while True:
            lock(&self.lock)
            found = remove_free_region(&self.pool, self.timing.safe_frontier, &region)
            unlock(&self.lock)
            if not found:
                return 0
            returned = False
            try:
                self.sub_allocator.return_region(&region)
                returned = True
                returned_bytes[0] += region.size
            finally:
                if not returned:
                    lock(&self.lock)
                    if reserve_region(&self.pool):
                        add_region(&self.pool, region, False, GAP if self.enable_spatial_partitioning else LOWER)
                    unlock(&self.lock)

    cdef int refuse_free(self, uint64_t address) except -1 nogil:
        """Raise the error that says why `address` is not a live allocation."""
        self.lock_open()
        cdef Slot slot = chunk_around(&self.pool, address)
        cdef bint in_hole = slot != NIL and is_hole(&self.pool.store.chunks[slot])
        cdef bint owned = slot != NIL and self.pool.store.chunks[slot].owned
        cdef uint64_t start = self.pool.store.chunks[slot].address if slot != NIL else 0
        unlock(&self.lock)
        if owned and start == address:
            return self.refuse_owned(address)
        with gil:
            if slot == NIL:
                reason = f"is outside the pool of {self.name!r}"
            elif in_hole or start == address:
                reason = f"is free in {self.name!r}: it was freed already, or never handed out"
            else:
                reason = f"is {address - start} bytes into the allocation at {start:#x} of {self.name!r}"
            raise InvalidAddressError(f"{address:#x} {reason}")


cdef object return_unused(PoolOwner owner):
    """The caller is inside the gate."""
    cdef uint64_t returned_bytes = 0
    owner.return_free_regions(&returned_bytes)
    if owner.is_host_memory:
        lock(&owner.lock)
        discard_holes(&owner.pool, owner.sub_allocator)
        unlock(&owner.lock)
    return returned_bytes


cdef void return_all_or_report(PoolOwner owner) noexcept:
    owner.return_all_regions()
