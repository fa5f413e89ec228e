"""Regions that are addresses only, for simulation."""

from libc.stdint cimport UINT64_MAX

from bfckit._core.errors import OptionError

from bfckit._core.arguments cimport flag_option, refuse_bookkeeping, unsigned_option
from bfckit._core.chunks cimport GRAIN, distance_to_aligned
from bfckit._core.fork_guard cimport guard_against_fork
from bfckit._core.lock cimport lock, unlock
from bfckit._core.pool cimport Region
from bfckit._core.vector cimport clear_vector, reserve_items


cdef enum:
    REGION_GAP = 2 << 20
    BASE_ADDRESS_BITS = 40


cdef class VirtualMemory(SubAllocator):
    """Addresses with no memory behind them. By default, regions ascend and never touch.

    Args:
        base_address: Where the first region starts.
        capacity: Refuse a region that would bring the bytes out above this, as a full device does.
        contiguous: Start each region where the last one ended, and let the allocator join them.
        regions: `(address, size)` pairs. The n-th region goes to the n-th address if it is no larger
            than that size. Every other region goes above them all.
    """

    GAP = REGION_GAP

    def __cinit__(self):
        self.next_address = <uint64_t>1 << BASE_ADDRESS_BITS
        self.capacity = UINT64_MAX
        self.fork_guard = guard_against_fork(&self.lock, None)

    def __init__(self, *, base_address=None, capacity=None, contiguous=False, regions=()):
        if self.regions_given or self.planned.length:
            raise OptionError("this VirtualMemory is already in use")
        if base_address is not None:
            self.next_address = address_option("base_address", base_address)
        if capacity is not None:
            self.capacity = unsigned_option("capacity", capacity)
        self.contiguous = flag_option("contiguous", contiguous)
        plan = [(address_option("a region's address", at), unsigned_option("its size", size)) for at, size in regions]
        if not reserve_items(&self.planned, len(plan), sizeof(Region)):
            refuse_bookkeeping()
        for address, size in plan:
            if address + size > UINT64_MAX - 2 * REGION_GAP:
                raise OptionError(f"the region at {address:#x} runs past the end of the address space")
            (<Region*>self.planned.items)[self.planned.length] = Region(address, size, 0, 0)
            self.planned.length += 1
            self.next_address = max(self.next_address, beyond(address + size))

    def __dealloc__(self):
        clear_vector(&self.planned)

    def supports_coalescing(self):
        return self.contiguous

    cdef int provide(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil:
        cdef Region* planned = <Region*>self.planned.items
        region[0] = Region(0, num_bytes, 0, 0)
        lock(&self.lock)
        if num_bytes > self.capacity - self.bytes_out:
            pass
        elif self.regions_given < self.planned.length and num_bytes <= planned[self.regions_given].size:
            region.address = planned[self.regions_given].address
        elif self.next_address <= UINT64_MAX - 2 * REGION_GAP - num_bytes:
            region.address = self.next_address
            self.next_address += num_bytes
            if not self.contiguous:
                self.next_address = beyond(self.next_address)
        if region.address:
            self.bytes_out += num_bytes
            self.regions_given += 1
        unlock(&self.lock)
        return region.address != 0

    cdef int reclaim(self, const Region* region) except -1 nogil:
        lock(&self.lock)
        self.bytes_out -= min(region.size, self.bytes_out)
        unlock(&self.lock)
        return 0


cdef inline uint64_t beyond(uint64_t end) noexcept nogil:
    return end + distance_to_aligned(end, REGION_GAP) + REGION_GAP


cdef uint64_t address_option(str name, value) except 0:
    cdef uint64_t address = unsigned_option(name, value)
    if address == 0 or address % GRAIN:
        raise OptionError(f"{name} must be a multiple of {GRAIN} above 0, not {address:#x}")
    return address
