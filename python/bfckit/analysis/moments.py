"""A trace at any one of its events: what is live, and the heap."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bfckit._core.errors import OptionError
from bfckit.analysis.holdings import Holdings, take_labels
from bfckit.analysis.mid_run import initial_bytes
from bfckit.analysis.playback import Playback
from bfckit.analysis.totals import (
    bytes_in_use,
    chunk_sizes,
    dropped_frees,
    ends_of,
    find_gaps,
    padding_in_use,
)
from bfckit.model.heap import Heap
from bfckit.model.labels import Labels
from bfckit.model.trace import Trace

if TYPE_CHECKING:
    from bfckit.analysis.recorded_pool import RecordedPool


class Moments:
    """Each moment is the one just after an event. What all of them share is worked out once."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.in_use_bytes = bytes_in_use(trace)

    @cached_property
    def peak_event(self) -> int | None:
        """The first event that leaves the most in use; `None` if there are no events."""
        return int(self.in_use_bytes.argmax()) if len(self.trace) else None

    @cached_property
    def padding_bytes(self) -> NDArray[np.int64] | None:
        return padding_in_use(self.trace)

    @cached_property
    def gaps(self) -> NDArray[np.intp]:
        return find_gaps(self.trace)

    @cached_property
    def chunk_sizes(self) -> NDArray[np.int64]:
        return chunk_sizes(self.trace)

    @cached_property
    def ends(self) -> NDArray[np.int64]:
        """For an allocation, the event that frees it, or else the trace's length. 0 for a free."""
        ends = ends_of(self.trace.origin)
        ends[self.trace.size == 0] = 0
        chunks, gone_by = dropped_frees(self.trace)
        ends[chunks] = gone_by
        return ends

    def live_at(self, event: int) -> NDArray[np.intp]:
        """Return the allocations that are not yet freed."""
        self._check(event)
        return np.flatnonzero(self.ends[: event + 1] > event)

    def holdings_at(self, event: int) -> Holdings:
        """Return the used chunks as they were recorded."""
        trace, rows = self.trace, self.live_at(event)
        size = self.chunk_sizes[rows]
        return Holdings(
            size=size,
            requested_size=None if self.padding_bytes is None else trace.size[rows],
            address=None if trace.address is None else trace.address[rows],
            op_name=take_labels(trace.op_name, rows),
            shape=take_labels(trace.shape, rows),
            data_type=take_labels(trace.data_type, rows),
            unseen_bytes=max(0, int(self.in_use_bytes[event]) - int(size.sum())),
        )

    @cached_property
    def _recorded_pool(self) -> "RecordedPool":
        from bfckit.analysis.recorded_pool import infer_pool

        return infer_pool(self.trace)

    def is_heap_exact(self, event: int) -> bool:
        """Whether `heap_at` gives the recorded run's own heap, and not just one that it might have had."""
        return event < self._recorded_pool.reproduced_events and not initial_bytes(self.trace)

    def heap_at(self, event: int) -> Heap:
        """Return the heap, with its holes and op names. A trace records no holes, so this replays it."""
        from bfckit._core.replay_loop import replay_events
        from bfckit.analysis.settings import Settings

        self._check(event)
        trace, recorded = self.trace, self._recorded_pool
        settings = recorded.settings.over(Settings.usual_for(trace))
        if settings.limit_bytes != trace.limit_bytes:
            settings = replace(settings, allow_growth=True)  # or the pool would be as large as can be
        allocator = settings.new_allocator(trace.allocator_name, recorded.memory_for(settings))
        playback = Playback.of(trace)
        addresses, end = np.zeros(len(playback.size), np.uint64), playback.row_of(event) + 1
        replay_events(allocator, playback.size[:end], playback.origin[:end], addresses[:end], True)
        heap = self.name_holders(allocator.heap(), addresses[playback.rows], event)
        regions = heap.regions and replace(heap.regions, address=self._as_recorded(heap.regions.address))
        address = self._as_recorded(heap.address)
        return replace(heap, address=address, regions=regions, limit_bytes=trace.limit_bytes)

    def _as_recorded(self, addresses: NDArray[np.uint64]) -> NDArray[np.uint64]:
        moved = addresses.copy()
        self._recorded_pool.move_back(moved)
        return moved

    def name_holders(self, heap: Heap, addresses: NDArray[np.uint64], event: int) -> Heap:
        """Return the heap of a replay that gave these addresses, with the trace's op on each used chunk."""
        if self.trace.op_name is None or event < 0:
            return heap
        rows = self.live_at(event)
        # A chunk whose free was dropped is gone before the request that takes its address, if that fails too.
        rows = rows[np.isin(addresses[rows], heap.address[heap.in_use])]
        codes = np.full(heap.chunk_count, -1, np.int32)
        codes[heap.address.searchsorted(addresses[rows])] = self.trace.op_name.codes[rows]
        return replace(heap, op_name=Labels(codes, self.trace.op_name.names))

    def _check(self, event: int) -> None:
        if not 0 <= event < len(self.trace):
            raise OptionError(f"there is no event {event:,}: the trace has {len(self.trace):,}, from 0")
