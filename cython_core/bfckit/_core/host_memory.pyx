"""Regions of real memory, straight from the operating system."""

from libc.stdint cimport SIZE_MAX, uint64_t

from bfckit._core.errors import InvalidAddressError

from bfckit._core.arguments cimport flag_option, refuse_bookkeeping
from bfckit._core.blocks cimport block_of, enter_block, remove_block
from bfckit._core.chunks cimport GRAIN, IN_USE, NIL, Chunk, Slot, clear_store, link_to
from bfckit._core.fork_guard cimport guard_against_fork
from bfckit._core.lock cimport lock, unlock
from bfckit._core.pool cimport Region
from bfckit._core.system_calls cimport HUGE_PAGE, ask_for_huge_pages, discard_pages, map_pages, unmap_pages


cdef enum:
    SMALLEST_PAGE = 4096
    # A pool's first region keeps small pages, so a small program stays small.
    LEAST_FOR_HUGE_PAGES = 4 << 20


cdef class HostMemory(SubAllocator):
    """Real memory of this process. The system backs a page only once it is touched.

    Args:
        huge_pages: Ask Linux for huge pages in regions of 4 MiB and more.
    """

    def __cinit__(self):
        clear_store(&self.blocks)
        self.huge_pages = True
        self.fork_guard = guard_against_fork(&self.lock, None)

    def __init__(self, *, huge_pages=True):
        self.huge_pages = flag_option("huge_pages", huge_pages)

    def __dealloc__(self):
        cdef Slot slot
        for slot in range(1, self.blocks.capacity):
            if self.blocks.chunks[slot].size_class == IN_USE:
                unmap_pages(block_of(&self.blocks.chunks[slot]), self.blocks.chunks[slot].size)
        clear_store(&self.blocks)

    def __repr__(self):
        return "HostMemory()" if self.huge_pages else "HostMemory(huge_pages=False)"

    def is_host_memory(self):
        return True

    cdef int request_region(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil:
        if not SubAllocator.request_region(self, alignment, num_bytes, region):
            return 0
        set_owned(self, region.address, True)
        # A subclass may have written to it.
        region.zero_bytes = 0 if self.is_python_subclass else region.size
        return 1

    cdef int return_region(self, const Region* region) except -1 nogil:
        set_owned(self, region.address, False)
        return SubAllocator.return_region(self, region)

    cdef bint discard(self, uint64_t address, uint64_t num_bytes) noexcept nogil:
        return not self.is_python_subclass and discard_pages(<void*><size_t>address, num_bytes)

    cdef int provide(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil:
        cdef bint huge = self.huge_pages and num_bytes >= LEAST_FOR_HUGE_PAGES
        alignment = max(alignment, <uint64_t>(HUGE_PAGE if huge else GRAIN))
        cdef uint64_t size = num_bytes + (alignment if alignment > SMALLEST_PAGE else 0)
        cdef void* block = map_pages(size) if size <= SIZE_MAX else NULL
        if block == NULL:
            return 0
        if huge:
            ask_for_huge_pages(block, size)
        lock(&self.lock)
        cdef Chunk* record = enter_block(&self.blocks, block, size, alignment)
        if record != NULL:
            region.address, region.size = record.address, num_bytes
        unlock(&self.lock)
        if record == NULL:
            unmap_pages(block, size)
            return refuse_bookkeeping()
        return 1

    cdef int reclaim(self, const Region* region) except -1 nogil:
        cdef Chunk record
        lock(&self.lock)
        cdef bint removed = remove_block(&self.blocks, region.address, False, &record)
        unlock(&self.lock)
        if removed:
            unmap_pages(block_of(&record), record.size)
            return 0
        with gil:
            reason = "belongs to an allocator's pool" if record.owned else "is not a region of this HostMemory"
            raise InvalidAddressError(f"{region.address:#x} {reason}")


cdef void set_owned(HostMemory memory, uint64_t address, bint owned) noexcept nogil:
    lock(&memory.lock)
    cdef Slot slot = link_to(&memory.blocks, address)[0]
    if slot != NIL:
        memory.blocks.chunks[slot].owned = owned
    unlock(&memory.lock)
