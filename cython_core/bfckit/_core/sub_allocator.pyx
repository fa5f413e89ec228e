"""The source of an allocator's regions."""

from cpython.object cimport Py_TPFLAGS_HEAPTYPE
from libc.string cimport memset

from bfckit._core.errors import OptionError, SubAllocatorError

from bfckit._core.arguments cimport check_request, to_address, to_alignment, to_size, unsigned_option


cdef enum:
    # From here up, `calloc` gives pages that cost nothing until touched, and sparse arrays rely on that.
    LEAST_ZEROED_LAZILY = 32 << 20


cdef class SubAllocator:
    """Supplies the regions of a pool. Subclass it, with `alloc` and `free`, to plug in other memory.

    An allocator makes one call at a time. An exception reaches its caller and leaves its heap whole.
    """

    def __cinit__(self):
        self.is_python_subclass = type(self).__flags__ & Py_TPFLAGS_HEAPTYPE != 0

    def alloc(self, alignment, num_bytes):
        """Return `(address, size)` for a region of at least `num_bytes`, or `None` to refuse.

        Both are multiples of 256, and the address should be one of `alignment`. A bare address means
        exactly `num_bytes`.
        """
        cdef Region region
        cdef uint64_t aligned_to = to_alignment(alignment), size = to_size(num_bytes)
        check_request(aligned_to, size)
        return (region.address, region.size) if size and self.provide(aligned_to, size, &region) else None

    def free(self, address, num_bytes):
        """Take a region back. Regions that were joined come back as one."""
        cdef Region region = Region(to_address(address), to_size(num_bytes), 0, 0)
        self.reclaim(&region)

    def supports_coalescing(self):
        """Tell whether a region that starts where another ends may be joined to it."""
        return False

    def is_host_memory(self):
        """Tell whether this process can read and write the regions, so that they can hold Buffers and arrays."""
        return False

    cdef int request_region(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil:
        region.zero_bytes = 0
        if not self.is_python_subclass:
            return self.provide(alignment, num_bytes, region)
        with gil:
            return read_answer(self.alloc(alignment, num_bytes), num_bytes, region)

    cdef int return_region(self, const Region* region) except -1 nogil:
        if not self.is_python_subclass:
            return self.reclaim(region)
        with gil:
            self.free(region.address, region.size)
        return 0

    cdef void fill_with_zeros(self, uint64_t address, uint64_t num_bytes) noexcept nogil:
        cdef Pages pages = whole_pages(address, num_bytes)
        cdef uint64_t pages_end = pages.address + pages.size
        if num_bytes >= LEAST_ZEROED_LAZILY and self.discard(pages.address, pages.size):
            memset(<void*><size_t>pages_end, 0, address + num_bytes - pages_end)
            num_bytes = pages.address - address
        memset(<void*><size_t>address, 0, num_bytes)

    cdef bint discard(self, uint64_t address, uint64_t num_bytes) noexcept nogil:
        return False

    cdef int provide(self, uint64_t alignment, uint64_t num_bytes, Region* region) except -1 nogil:
        with gil:
            raise NotImplementedError(f"{type(self).__name__} must define alloc(alignment, num_bytes)")

    cdef int reclaim(self, const Region* region) except -1 nogil:
        with gil:
            raise NotImplementedError(f"{type(self).__name__} must define free(address, num_bytes)")


cdef int read_answer(answer, uint64_t num_bytes, Region* region) except -1:
    if answer is None:
        return 0
    address, size = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, num_bytes)
    try:
        region.address, region.size = unsigned_option("address", address), unsigned_option("size", size)
    except OptionError:
        raise SubAllocatorError(f"alloc must return (address, size) or None, not {answer!r}") from None
    return region.address != 0
