"""What a single request can ask for beyond its size and alignment."""

cimport cython

from enum import IntEnum

from bfckit._core.errors import OptionError

from bfckit._core.arguments cimport flag_option, unsigned_option


class AllocationEnd(IntEnum):
    """The end of a partitioned pool that serves a request."""

    LOWER = 0
    UPPER = 1


@cython.final
@cython.no_gc_clear
cdef class AllocationAttributes:
    """The wishes of one request.

    Args:
        retry_on_failure: Wait for a free before failing, if the allocator allows that.
        allocation_will_be_logged: Carried for the caller; it does not affect placement.
        freed_by_func: Returns a timing count. Unless that is 0, holes freed later are passed over.
        allocation_end: The end to allocate from. `UPPER` needs spatial partitioning.
    """

    def __cinit__(
        self,
        retry_on_failure=True,
        allocation_will_be_logged=False,
        freed_by_func=None,
        allocation_end=AllocationEnd.LOWER,
    ):
        if freed_by_func is not None and not callable(freed_by_func):
            raise OptionError(f"freed_by_func must be a function or None, not {freed_by_func!r}")
        if allocation_end not in (AllocationEnd.LOWER, AllocationEnd.UPPER):
            raise OptionError(f"allocation_end must be AllocationEnd.LOWER or UPPER, not {allocation_end!r}")
        self.allocation_will_be_logged = flag_option("allocation_will_be_logged", allocation_will_be_logged)
        self.freed_by_func = freed_by_func
        self.native.retry_on_failure = flag_option("retry_on_failure", retry_on_failure)
        self.native.upper_end = allocation_end == AllocationEnd.UPPER
        self.native.freed_by_func = NULL if freed_by_func is None else <PyObject*>freed_by_func

    @property
    def retry_on_failure(self):
        return self.native.retry_on_failure

    @property
    def allocation_end(self):
        return AllocationEnd(<int>self.native.upper_end)

    def __repr__(self):
        return (
            f"AllocationAttributes(retry_on_failure={self.retry_on_failure}, "
            f"allocation_will_be_logged={self.allocation_will_be_logged}, "
            f"freed_by_func={self.freed_by_func!r}, allocation_end=AllocationEnd.{self.allocation_end.name})"
        )


cdef int read_freed_by(const Attributes* attributes, uint64_t* count) except -1 nogil:
    count[0] = 0
    if attributes != NULL and attributes.freed_by_func != NULL:
        with gil:
            count[0] = unsigned_option("the result of freed_by_func", (<object>attributes.freed_by_func)())
    return 0
