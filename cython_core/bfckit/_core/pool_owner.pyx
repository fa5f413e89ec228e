"""The life of a pool: opening it, and giving its regions back."""

cimport cython
from cpython.exc cimport PyErr_Fetch, PyErr_Restore
from cpython.object cimport PyObject
from libc.string cimport memset

from bfckit._core.errors import OptionError, SubAllocatorError

from bfckit._core.chunks cimport GAP, LOWER, clear_store
from bfckit._core.fork_guard cimport guard_against_fork
from bfckit._core.growth cimport plan_growth
from bfckit._core.history cimport close_history
from bfckit._core.host_memory cimport HostMemory
from bfckit._core.lock cimport lock, unlock
from bfckit._core.pool cimport Pool, Region
from bfckit._core.regions cimport add_region, discard_holes, remove_free_region, reserve_region
from bfckit._core.timing cimport close_timing
from bfckit._core.vector cimport Vector, clear_vector


cdef extern from "Python.h":
    # Inside `__del__`, true only when the cycle collector is the caller.
    bint PyObject_GC_IsFinalized(object instance)


cdef enum:
    DEFAULT_SPLIT_THRESHOLD = 128 << 20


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
cdef class PoolOwner(PoolState):
    """All of `BFCAllocator` but serving requests."""

    def __cinit__(self):
        self.gate = Gate()
        self.fork_guard = guard_against_fork(&self.lock, self.gate)

    def __init__(self, memory_limit, *, sub_allocator, **options):
        PoolState.__init__(self, memory_limit, **options)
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
