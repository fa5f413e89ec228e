"""A pool behind its lock, and the views of it: stats, snapshots and the latest failure."""

cimport cython

from bfckit._core.errors import InvalidAddressError, InvariantError
from bfckit._core.stats import AllocatorStats

from bfckit._core.arguments cimport refuse_bookkeeping, unsigned_option
from bfckit._core.chunks cimport NIL, Slot, clear_store, is_hole
from bfckit._core.invariants cimport broken_invariant
from bfckit._core.lock cimport lock, unlock
from bfckit._core.regions cimport chunk_around
from bfckit._core.snapshot cimport Totals, capture_pool, clear_capture, is_unchanged, totals_of


cdef enum:
    # A failure copies a heap up to this size at once. A larger one is copied when asked for, if it has
    # not changed, so that failing stays cheap.
    MOST_CHUNKS_COPIED_ON_FAILURE = 50_000


@cython.no_gc_clear
cdef class PoolState(PoolOptions):
    """The part of `BFCAllocator` that never calls its sub-allocator or moves a chunk."""

    def __cinit__(self):
        clear_store(&self.pool.store)

    def __dealloc__(self):
        clear_capture(&self.failure_capture)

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
