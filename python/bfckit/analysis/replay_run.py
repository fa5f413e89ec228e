"""One pass of a trace through an allocator."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bfckit._core.allocator import Allocator
from bfckit._core.replay_loop import replay_events
from bfckit.allocators.bfc import BFCAllocator
from bfckit.analysis.playback import Playback, unplayed_peak_bytes
from bfckit.analysis.settings import Settings
from bfckit.errors import OutOfMemoryError
from bfckit.model.heap import Heap
from bfckit.model.trace import Trace


@dataclass(frozen=True, eq=False, kw_only=True)
class ReplayRun:
    """All that a report needs from the allocator, taken at once because its owner may go on using it."""

    trace: Trace
    addresses: NDArray[np.uint64]
    first_failure_event: int | None
    """Negative if the memory that was already in use did not fit."""
    failed_bytes: int | None
    """With `failed_heap`, the first failure as the allocator saw it, if it keeps such a record."""
    failed_heap: Heap | None
    keep_going: bool
    allocator_name: str
    settings: Settings | None
    peak_bytes: int | None
    pool_bytes: int | None

    @property
    def fits(self) -> bool:
        limit = self.settings.limit_bytes if self.settings else None
        return self.first_failure_event is None and (
            limit is None or unplayed_peak_bytes(self.trace) <= limit
        )


def run_trace(trace: Trace, allocator: Allocator, keep_going: bool) -> ReplayRun:
    playback = Playback.of(trace)
    size, origin = playback.size, playback.origin
    addresses = np.zeros(len(size), dtype=np.uint64)
    failed_at, _ = replay_events(allocator, size, origin, addresses, False)
    failed = failed_at >= 0
    failure: OutOfMemoryError | None = getattr(allocator, "last_failure", None) if failed else None
    failed_heap = failure.heap if failure else None
    if failed and keep_going:
        # An allocator keeps only its last failure, hence the stop at the first. What is done turns into
        # frees without an origin, which the loop skips.
        size, origin = size.copy(), origin.copy()
        size[: failed_at + 1], origin[: failed_at + 1] = 0, -1
        replay_events(allocator, size, origin, addresses, True)

    stats, pool = allocator.get_stats(), allocator
    while isinstance(inner := getattr(pool, "allocator", None), Allocator):
        pool = inner  # an adaptor, such as a tracker
    return ReplayRun(
        trace=trace,
        addresses=addresses[playback.rows],
        first_failure_event=playback.event_at(failed_at) if failed else None,
        failed_bytes=failure.requested_bytes if failure else None,
        failed_heap=failed_heap,
        keep_going=keep_going,
        allocator_name=allocator.name,
        settings=Settings.of(pool) if isinstance(pool, BFCAllocator) else None,
        peak_bytes=None if stats is None else stats.peak_bytes_in_use,
        pool_bytes=None if stats is None else stats.pool_bytes,
    )
