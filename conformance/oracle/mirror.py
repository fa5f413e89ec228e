"""TensorFlow's allocators behind the methods of bfckit's, so that one loop can drive either.

A failed request gives address 0. Misuse is not checked: TensorFlow aborts on a double free.
"""

import ctypes
import functools
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_bool, c_double, c_int64, c_uint64
from pathlib import Path
from typing import Any, NamedTuple

import bfckit

# In the order of `Rule` in watched_pool.h.
RULES = (
    "tie between holes",
    "padding",
    "split of a hole of exactly twice the request",
    "split by fragmentation_fraction",
    "split by the 128 MiB threshold",
    "split of exactly 128 MiB",
    "front skipped for alignment",
    "request at the upper end",
    "hole reused at the upper end",
    "refusal because of a bound",
    "request served by a forced merge",
)

_Alloc = CFUNCTYPE(c_uint64, c_uint64, c_uint64, POINTER(c_uint64))
_Free = CFUNCTYPE(None, c_uint64, c_uint64)
_Sink = CFUNCTYPE(None, c_uint64, c_uint64)
_WORD = c_uint64
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "mirror_minor_release": (c_int64,),
    "pool_new": (_WORD, _Alloc, _Free, c_bool, _WORD, c_bool, c_bool, c_double, c_bool, c_bool),
    "untracked_new": (_WORD,),
    "tracker_new": (_WORD, _WORD, c_bool),
    "allocator_delete": (None, _WORD),
    "allocator_allocate": (_WORD, _WORD, _WORD, _WORD),
    "allocator_allocate_with": (_WORD, _WORD, _WORD, _WORD, _WORD, c_bool),
    "allocator_deallocate": (None, _WORD, _WORD),
    "allocator_tracks_sizes": (c_bool, _WORD),
    "allocator_requested_size": (_WORD, _WORD, _WORD),
    "allocator_allocated_size": (_WORD, _WORD, _WORD),
    "allocator_allocation_id": (c_int64, _WORD, _WORD),
    "allocator_clear_stats": (c_bool, _WORD),
    "allocator_set_safe_frontier": (None, _WORD, _WORD),
    "allocator_stats": (None, _WORD, _Sink),
    "pool_timing_count": (c_int64, _WORD),
    "pool_reached": (None, _WORD, _Sink),
    "pool_occupancy": (None, _WORD, _Sink),
    "pool_dump": (None, _WORD, _Sink),
    "tracker_sizes": (None, _WORD, _Sink),
    "tracker_records": (None, _WORD, c_bool, _Sink),
}


@functools.cache
def load(library: Path) -> ctypes.CDLL:
    """Loads what `compiled_driver("mirror")` built."""
    driver = ctypes.PyDLL(str(library))  # Keeps the GIL, which makes each call cheaper.
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(driver, name)
        function.restype, function.argtypes = result, arguments
    return driver


def _received(function: Callable[..., None], *arguments: object) -> bytes:
    parts: list[bytes] = []
    function(*arguments, _Sink(lambda data, size: parts.append(ctypes.string_at(data, size))))
    return parts[0]


def _words(function: Callable[..., None], *arguments: object) -> list[int]:
    return memoryview(_received(function, *arguments)).cast("q").tolist()


class Record(NamedTuple):
    alloc_bytes: int


class Dump(bytes):
    """A `MemoryDump` as TensorFlow serializes it, with no `requested_size` for holes."""

    def to_bytes(self) -> bytes:
        return bytes(self)


class Allocator:
    def __init__(self, driver: ctypes.CDLL, handle: int) -> None:
        self.driver, self.handle = driver, handle
        self.deallocate_raw = functools.partial(driver.allocator_deallocate, handle)
        self.tracks_allocation_sizes = functools.partial(driver.allocator_tracks_sizes, handle)
        self.requested_size = functools.partial(driver.allocator_requested_size, handle)
        self.allocated_size = functools.partial(driver.allocator_allocated_size, handle)
        self.allocation_id = functools.partial(driver.allocator_allocation_id, handle)
        self.clear_stats = functools.partial(driver.allocator_clear_stats, handle)
        self.set_safe_frontier = functools.partial(driver.allocator_set_safe_frontier, handle)
        self.close = functools.partial(driver.allocator_delete, handle)

    def allocate_raw(
        self, alignment: int, num_bytes: int, attributes: bfckit.AllocationAttributes | None = None
    ) -> int:
        if attributes is None:
            return int(self.driver.allocator_allocate(self.handle, alignment, num_bytes))
        bound = attributes.freed_by_func() if attributes.freed_by_func else 0
        end = attributes.allocation_end
        return int(self.driver.allocator_allocate_with(self.handle, alignment, num_bytes, bound, end))

    def get_stats(self) -> bfckit.AllocatorStats | None:
        figures: list[Any] = [
            None if word == -1 else word for word in _words(self.driver.allocator_stats, self.handle)
        ]
        return bfckit.AllocatorStats(*figures) if figures else None


class SystemAllocator(Allocator):
    """Not TensorFlow's: something that tracks no sizes, for its tracker to wrap."""

    def __init__(self, driver: ctypes.CDLL) -> None:
        super().__init__(driver, driver.untracked_new())


class BFCAllocator(Allocator):
    def __init__(
        self,
        driver: ctypes.CDLL,
        memory_limit: int,
        *,
        sub_allocator: bfckit.SubAllocator,
        allow_growth: bool = True,
        garbage_collection: bool = False,
        fragmentation_fraction: float = 0.0,
        timing_counter: bool = False,
        enable_spatial_partitioning: bool = False,
    ) -> None:
        def alloc(alignment: int, num_bytes: int, received: Any) -> int:
            region: Any = sub_allocator.alloc(alignment, num_bytes)
            if region is None:
                return 0
            address, received[0] = region
            return int(address)

        self._callbacks = _Alloc(alloc), _Free(sub_allocator.free)
        handle = driver.pool_new(
            *self._callbacks,
            sub_allocator.supports_coalescing(),
            memory_limit,
            allow_growth,
            garbage_collection,
            fragmentation_fraction,
            timing_counter,
            enable_spatial_partitioning,
        )
        super().__init__(driver, handle)

    @property
    def timing_count(self) -> int:
        return int(self.driver.pool_timing_count(self.handle))

    def render_occupancy(self) -> str:
        return _received(self.driver.pool_occupancy, self.handle).decode()

    def record_memory_map(self) -> Dump:
        return Dump(_received(self.driver.pool_dump, self.handle))

    def rules_reached(self) -> dict[str, int]:
        return dict(zip(RULES, _words(self.driver.pool_reached, self.handle), strict=True))


class TrackingAllocator(Allocator):
    """Never close one: it ends with `get_records_and_unref` and its last free."""

    def __init__(self, allocator: Allocator, track_sizes: bool) -> None:
        super().__init__(allocator.driver, allocator.driver.tracker_new(allocator.handle, track_sizes))

    def get_sizes(self) -> tuple[int, ...]:
        return tuple(_words(self.driver.tracker_sizes, self.handle))

    def get_current_records(self) -> list[Record]:
        return list(map(Record, _words(self.driver.tracker_records, self.handle, False)))

    def get_records_and_unref(self) -> list[Record]:
        return list(map(Record, _words(self.driver.tracker_records, self.handle, True)))
