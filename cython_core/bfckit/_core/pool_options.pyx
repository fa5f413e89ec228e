"""The options of a pool, each checked alone and against the others."""

from numbers import Real

from bfckit._core.errors import OptionError

from bfckit._core.arguments cimport flag_option, max_size, unsigned_option
from bfckit._core.chunks cimport GRAIN


cdef double number_option(str name, value, double most) except -1:
    if not isinstance(value, Real) or not 0 <= value <= most:
        raise OptionError(f"{name} must be a number from 0 to {most:g}, not {value!r}")
    return value


cdef class PoolOptions(Allocator):
    """The read-only options of `BFCAllocator`."""

    def __init__(
        self,
        memory_limit,
        *,
        name,
        allow_growth,
        garbage_collection,
        fragmentation_fraction,
        allow_retry_on_failure,
        retry_seconds,
        timing_counter,
        enable_spatial_partitioning,
        record_history,
    ):
        self.set_name(name)
        self.memory_limit = unsigned_option("memory_limit", memory_limit)
        self.allow_growth = flag_option("allow_growth", allow_growth)
        self.garbage_collection = flag_option("garbage_collection", garbage_collection)
        self.fragmentation_fraction = number_option("fragmentation_fraction", fragmentation_fraction, 1)
        self.allow_retry_on_failure = flag_option("allow_retry_on_failure", allow_retry_on_failure)
        self.retry_seconds = number_option("retry_seconds", retry_seconds, float("inf"))
        self.timing_counter = flag_option("timing_counter", timing_counter)
        self.enable_spatial_partitioning = flag_option("enable_spatial_partitioning", enable_spatial_partitioning)
        self.record_history = flag_option("record_history", record_history)
        if not GRAIN <= self.memory_limit <= max_size():
            raise OptionError(f"memory_limit must be from {GRAIN} to 2**62 bytes, not {memory_limit}")
        if self.enable_spatial_partitioning and self.allow_growth:
            raise OptionError("enable_spatial_partitioning needs one fixed region: set allow_growth=False")
        if self.timing_counter and (self.garbage_collection or self.enable_spatial_partitioning):
            raise OptionError("timing_counter cannot go with garbage_collection or enable_spatial_partitioning")
