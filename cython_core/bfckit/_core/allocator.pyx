"""The interface of every allocator, for Python and for Cython."""

from bfckit._core.errors import ClosedError, InvalidAddressError, OptionError

from bfckit._core.arguments cimport text_option, to_address, to_alignment, to_size, unsigned_option
from bfckit._core.attributes cimport AllocationAttributes
from bfckit._core.buffer cimport Buffer, new_buffer


cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* instance)


cdef void release_from(object allocator, uint64_t address) noexcept:
    (<Allocator>allocator).release(address)


cdef class Allocator:
    """Hands out addresses and takes them back. Every method is thread-safe."""

    ALLOCATOR_ALIGNMENT = DEFAULT_ALIGNMENT

    def __cinit__(self):
        # Until an `__init__` has run to its end.
        self.closed = True

    def __init__(self):
        raise TypeError("Allocator is an interface: use BFCAllocator, TrackingAllocator or SystemAllocator")

    def allocate(self, num_bytes, alignment=64, AllocationAttributes attributes=None, *, bint zeroed=False):
        """Return a `Buffer` of `num_bytes` bytes. Raise `OutOfMemoryError` without room."""
        cdef uint64_t size = to_size(num_bytes), aligned_to = to_alignment(alignment)
        self.check_host_memory()
        cdef Buffer buffer = new_buffer(self, release_from)
        if self.calls_python:
            # Hidden from the cycle collector, it keeps the sub-allocator from being torn down beneath it.
            PyObject_GC_UnTrack(<void*>buffer)
        buffer.start = self.try_own(aligned_to, size, NULL if attributes is None else &attributes.native, zeroed)
        if buffer.start == 0 and size != 0:
            raise self._out_of_memory(size, self.read_failure())
        buffer.length = size
        return buffer

    def allocate_raw(self, alignment, num_bytes, AllocationAttributes attributes=None):
        """Return the address of `num_bytes` bytes, or 0 for none. Raise `OutOfMemoryError` without room."""
        cdef uint64_t size = to_size(num_bytes)
        cdef uint64_t address = self.try_allocate(
            to_alignment(alignment), size, NULL if attributes is None else &attributes.native
        )
        if address == 0 and size != 0:
            raise self._out_of_memory(size, self.read_failure())
        return address

    def deallocate_raw(self, address):
        """Free an allocation. Address 0 is ignored; any other that is not live is an `InvalidAddressError`."""
        self.deallocate(to_address(address))

    def tracks_allocation_sizes(self):
        """Tell whether `requested_size`, `allocated_size` and `allocation_id` work."""
        return self.tracks_sizes

    def allocates_opaque_handle(self):
        """Tell whether addresses are handles rather than places. No allocator here uses handles."""
        return False

    def requested_size(self, address):
        """Return the bytes that were asked for."""
        return self.tracked(address).requested_size

    def allocated_size(self, address):
        """Return the bytes that were handed out, padding included."""
        return self.tracked(address).allocated_size

    def allocation_id(self, address):
        """Return the allocation's number. They count from 1."""
        return self.tracked(address).allocation_id

    def allocated_size_slow(self, address):
        """Return the bytes that were handed out, even if the allocator does not track sizes."""
        cdef Allocation allocation
        self.describe(to_address(address), &allocation)
        return allocation.allocated_size

    def get_stats(self):
        """Return an `AllocatorStats`, or `None` if the allocator keeps none."""
        self.check_open()

    def clear_stats(self):
        """Zero the count and the largest size, and set the peak to current use. Return whether there are stats."""
        self.check_open()
        return False

    def set_safe_frontier(self, count):
        """Declare the frees with a timing count below `count` safe to merge. The frontier only rises."""
        unsigned_option("the safe frontier", count)
        self.check_open()

    def close(self):
        """End the allocator's use. Closing again does nothing."""
        self.closed = True

    def __enter__(self):
        self.check_open()
        return self

    def __exit__(self, *exception):
        self.close()

    def _out_of_memory(self, num_bytes, failure):
        """The hook that makes the error for a failed request."""
        return MemoryError(f"{self.name} has no room for {num_bytes} bytes")

    cdef uint64_t try_allocate(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes
    ) except 1 nogil:
        return self.refuse_closed()

    cdef int deallocate(self, uint64_t address) except -1 nogil:
        return self.refuse_closed()

    cdef int describe(self, uint64_t address, Allocation* allocation) except -1 nogil:
        return self.refuse_closed()

    cdef uint64_t try_own(
        self, uint64_t alignment, uint64_t num_bytes, const Attributes* attributes, bint zeroed
    ) except 1 nogil:
        return self.refuse_closed()

    cdef void release(self, uint64_t address) noexcept nogil:
        pass

    cdef object read_failure(self):
        """Return what the hook needs, before any Python code lets another thread fail in turn."""
        return None

    cdef int refuse_closed(self) except -1 nogil:
        with gil:
            if self.name is None:
                raise ClosedError(f"this {type(self).__name__} was never initialized")
            raise ClosedError(f"the {type(self).__name__} {self.name!r} is closed")

    cdef int refuse_address(self, uint64_t address) except -1 nogil:
        with gil:
            raise InvalidAddressError(
                f"{address:#x} is not a live allocation of the {type(self).__name__} {self.name!r}: "
                "it was freed already, or came from elsewhere"
            )

    cdef int refuse_owned(self, uint64_t address) except -1 nogil:
        with gil:
            raise InvalidAddressError(f"{address:#x} belongs to a Buffer or an array, which frees it when dropped")

    cdef int set_name(self, name) except -1:
        if self.name is not None:
            raise OptionError(f"the {type(self).__name__} {self.name!r} is already initialized")
        self.name = text_option("name", name)
        return 0

    cdef int check_open(self) except -1:
        return self.refuse_closed() if self.closed else 0

    cdef int check_host_memory(self) except -1:
        if self.closed:
            return self.refuse_closed()
        if not self.is_host_memory:
            raise OptionError(
                f"{self.name!r} hands out addresses only, so it cannot hold a Buffer or an array: use HostMemory, "
                "or a sub-allocator whose is_host_memory() returns True"
            )
        return 0

    cdef Allocation tracked(self, address) except *:
        cdef Allocation allocation
        self.describe(to_address(address), &allocation)
        if not self.tracks_sizes:
            raise OptionError(f"{self.name!r} does not track sizes: wrap it in TrackingAllocator(allocator)")
        return allocation
