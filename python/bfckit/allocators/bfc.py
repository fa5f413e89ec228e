"""The BFC allocator."""

from typing import TYPE_CHECKING, SupportsIndex

from bfckit._core import bfc_allocator
from bfckit._core.sub_allocator import SubAllocator
from bfckit.allocators.bfc_builder import BFCAllocatorBuilder
from bfckit.allocators.failure import error_for
from bfckit.allocators.numpy_blocks import outside_the_pool
from bfckit.errors import OutOfMemoryError
from bfckit.sizes import parse_size

if TYPE_CHECKING:
    from bfckit._core.snapshot import Snapshot
    from bfckit._generated.memory_v1 import MemoryDump
    from bfckit.model.heap import Heap


class BFCAllocator(bfc_allocator.BFCAllocator):
    """Best fit with coalescing. It places every request where TensorFlow's allocator does.

    Args:
        memory_limit: The most that the pool may take, in bytes or as a text such as `"4GiB"`.
        name: Appears in dumps and errors.
        sub_allocator: The source of regions. The default is a new `HostMemory`.
        allow_growth: Take regions as they are needed, from 2 MiB up, instead of the whole limit at once.
        garbage_collection: Before failing, give wholly free regions back and try to grow again.
        fragmentation_fraction: Split off a remainder of this fraction of the limit, instead of 128 MiB,
            even when it is smaller than the request.
        allow_retry_on_failure: Before failing, wait for another thread to free memory.
        retry_seconds: How long to wait.
        timing_counter: Count the frees, and merge a hole only once the safe frontier has passed it.
        enable_spatial_partitioning: Serve one fixed region from both ends.
        record_history: Keep the `annotate` name of each chunk, and the bytes in use after each of the
            last 4,096 allocations and frees.
    """

    Builder = BFCAllocatorBuilder

    def __init__(
        self,
        memory_limit: SupportsIndex | str,
        *,
        name: str = "bfc",
        sub_allocator: SubAllocator | None = None,
        allow_growth: bool = True,
        garbage_collection: bool = False,
        fragmentation_fraction: float = 0.0,
        allow_retry_on_failure: bool = False,
        retry_seconds: float = 10.0,
        timing_counter: bool = False,
        enable_spatial_partitioning: bool = False,
        record_history: bool = False,
    ) -> None:
        super().__init__(
            parse_size(memory_limit),
            name=name,
            sub_allocator=sub_allocator,
            allow_growth=allow_growth,
            garbage_collection=garbage_collection,
            fragmentation_fraction=fragmentation_fraction,
            allow_retry_on_failure=allow_retry_on_failure,
            retry_seconds=retry_seconds,
            timing_counter=timing_counter,
            enable_spatial_partitioning=enable_spatial_partitioning,
            record_history=record_history,
        )

    @classmethod
    def new_builder(cls) -> "BFCAllocatorBuilder[BFCAllocator]":
        """Return a fluent Builder with a setter for each option."""
        return BFCAllocatorBuilder(cls)

    def heap(self) -> "Heap":
        """Return a copy of every chunk, as of this moment."""
        from bfckit.allocators.live_heap import heap_from

        return heap_from(self._snapshot(), self.name, self.memory_limit)

    @outside_the_pool
    def record_memory_map(self) -> "MemoryDump":
        """Return the heap as the message that TensorFlow writes when a request fails."""
        return self.heap().to_memory_dump()

    @outside_the_pool
    def render_occupancy(self) -> str:
        """Return the bar of TensorFlow's logs: `*` used, `x` padding, `_` free. Any overlap paints a cell."""
        from bfckit.model.occupancy_bar import occupancy_bar

        return occupancy_bar(self.heap())

    @property
    def last_failure(self) -> OutOfMemoryError | None:
        """The error of the latest request that failed, if any did."""
        failure = self._last_failure()
        return None if failure is None else error_for(self, *failure)

    def _out_of_memory(self, num_bytes: int, failure: "tuple[int, Snapshot] | None") -> OutOfMemoryError:
        assert failure is not None
        # Code that runs without the GIL may have failed since, so the recorded request is not used.
        return error_for(self, num_bytes + -num_bytes % 256, failure[1])

    def __repr__(self) -> str:
        state = (
            "closed"
            if self.closed
            else f"{self.get_stats().bytes_in_use} of {self.memory_limit} bytes in use"
        )
        return f"<BFCAllocator {self.name!r}: {state}>"
