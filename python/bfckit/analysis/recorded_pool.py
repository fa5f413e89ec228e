"""The settings and regions of a recorded run, found by running the allocator against its addresses."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bfckit._core.replay_loop import replay_events
from bfckit._core.sub_allocator import SubAllocator
from bfckit._core.virtual_memory import VirtualMemory
from bfckit.analysis.mid_run import initial_bytes
from bfckit.analysis.settings import Settings
from bfckit.model.trace import Trace

GRANULE = 256
# Leaves room above the recorded regions for those that other settings may need.
ADDRESS_SPACE = (1 << 64) - (1 << 40)


@dataclass(frozen=True)
class RecordedPool:
    settings: Settings
    """Only what the trace shows."""
    regions: tuple[tuple[int, int], ...] = ()
    """The address and size of each region, in the order in which they were taken."""
    reproduced_events: int = 0
    """How far these settings and regions give the recorded addresses."""

    def memory_for(self, settings: Settings) -> VirtualMemory:
        """Return a source of the recorded regions, each moved down to a multiple of 256."""
        regions = [(address - address % GRANULE, size) for address, size in self.regions]
        # Garbage collection lets a region reuse addresses, which other settings may not free in time.
        if settings != self.settings.over(Settings(garbage_collection=False, fragmentation_fraction=0)):
            spans = [(address, address + size) for address, size in regions]
            reused = (count for count, span in enumerate(spans) if _overlaps(span, spans[:count]))
            regions = regions[: next(reused, None)]
        return VirtualMemory(regions=regions)

    def move_back(self, addresses: NDArray[np.uint64]) -> None:
        """Undo the move of `memory_for`. Older releases of TensorFlow align a CPU's regions to only 64."""
        for address, size in self.regions:
            if skew := address % GRANULE:
                start = address - skew
                addresses[(addresses >= start) & (addresses < start + size)] += np.uint64(skew)


def infer_pool(trace: Trace) -> RecordedPool:
    """Return the settings and regions that reproduce the trace, or else the most of its start."""
    known = Settings(
        limit_bytes=trace.limit_bytes,
        allow_growth=trace.allow_growth,
        garbage_collection=trace.garbage_collection,
        fragmentation_fraction=trace.fragmentation_fraction,
    )
    if trace.address is None or trace.limit_bytes is None or len(trace) == 0:
        return RecordedPool(known)
    if known.allow_growth is not None:
        return _try(trace, trace.address, known)
    if initial_bytes(trace):
        # The heap at the start is unknown, but one region cannot span more than the limit.
        is_spread = int(np.ptp(trace.address)) >= trace.limit_bytes
        return RecordedPool(replace(known, allow_growth=True if is_spread else None))

    grown, whole = (_try(trace, trace.address, replace(known, allow_growth=grow)) for grow in (True, False))
    best = max(grown, whole, key=lambda pool: pool.reproduced_events)
    if best.reproduced_events < len(trace):
        rarer = (
            _try(trace, trace.address, settings) for settings in _rarer_settings(trace, trace.limit_bytes)
        )
        if exact := next((pool for pool in rarer if pool.reproduced_events == len(trace)), None):
            return exact
    if grown.reproduced_events == whole.reproduced_events:
        usual = grown if Settings.usual_for(trace).allow_growth else whole
        return replace(usual, settings=known)
    return best


def _rarer_settings(trace: Trace, limit_bytes: int) -> Iterator[Settings]:
    yield Settings(limit_bytes=limit_bytes, allow_growth=True, garbage_collection=True)
    if trace.allocated_size is None or limit_bytes == 0:
        return
    # Any split threshold above the longest tail that was left on a chunk, up to the true one, places alike.
    longest_tail = int((trace.allocated_size - trace.size).max(where=trace.size > 0, initial=0))
    fraction = min((longest_tail // GRANULE * GRANULE + GRANULE // 2) / limit_bytes, 1.0)
    for grow, collect in ((False, None), (True, None), (True, True)):
        yield Settings(
            limit_bytes=limit_bytes,
            allow_growth=grow,
            garbage_collection=collect,
            fragmentation_fraction=fraction,
        )


def _try(trace: Trace, recorded: NDArray[np.uint64], settings: Settings) -> RecordedPool:
    addresses = np.zeros(len(trace), dtype=np.uint64)
    memory = _RecordedMemory(np.flatnonzero(trace.size), recorded, addresses)
    replay_events(settings.new_allocator(None, memory), trace.size, trace.origin, addresses, False)
    differs = (addresses != recorded & ~np.uint64(GRANULE - 1)) & (trace.size > 0)
    reproduced = int(differs.argmax()) if differs.any() else len(trace)
    regions = tuple((address, size) for event, address, size in memory.taken if event < reproduced)
    return RecordedPool(settings, regions, reproduced)


def _overlaps(span: tuple[int, int], others: Iterable[tuple[int, int]]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)


class _RecordedMemory(SubAllocator):
    """Puts each region at the recorded address of the request that caused it."""

    def __init__(
        self, requests: NDArray[np.intp], recorded: NDArray[np.uint64], replayed: NDArray[np.uint64]
    ) -> None:
        super().__init__()
        self._requests = requests
        self._recorded = recorded
        self._replayed = replayed
        self._live: dict[int, int] = {}
        self.taken: list[tuple[int, int, int]] = []

    def alloc(self, alignment: int, num_bytes: int) -> tuple[int, int] | None:
        # The replay stops at a failure, so the request in hand is the first that has no address yet.
        position = bisect_left(self._requests, True, key=lambda event: not self._replayed[event])
        event = int(self._requests[position])
        address = int(self._recorded[event])
        start = address - address % GRANULE
        end = start + num_bytes
        if _overlaps((start, end), self._live.items()) or start == 0 or end > ADDRESS_SPACE:
            return None
        self._live[start] = end
        self.taken.append((event, address, num_bytes))
        return start, num_bytes

    def free(self, address: int, num_bytes: int) -> None:
        del self._live[address]
