"""Simulated reruns of a job: the same requests, in a slightly different order and in other regions."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bfckit._core.replay_loop import replay_events
from bfckit._core.virtual_memory import VirtualMemory
from bfckit.analysis.fit.events import Events
from bfckit.analysis.fit.inputs import rows_without_inputs, with_inputs
from bfckit.analysis.settings import Settings
from bfckit.analysis.totals import ends_of

MOST_RERUNS = 64
FEWEST_RERUNS = 16
# A long trace gets fewer reruns: its own steps already show many orders.
EVENTS_IN_ALL = 1 << 18
# The rare worst case is more often a flaw of the simulation than something that a real run does.
RERUNS_PER_FAILURE = 16
SPOT_CHECKS = 2
# NumPy aligns its arrays to 16 bytes, so one in four is aligned to 64.
RERUNS_PER_ALIGNED_INPUT = 4

DRIFT_EVENTS = (2, 3, 4, 6)
BRIEF_REQUESTS = 32
# As shares of the floor.
SMALL_CHUNK = 1 / 4096
LARGE_CHUNK = 1 / 8

STRAY_CHUNKS = 2
MOST_STRAY_SHARE = 0.12

REGION_SLOTS = 24
SLOT_BYTES = 1 << 56


@dataclass(frozen=True, eq=False)
class _Rerun:
    rows: NDArray[np.intp]
    """The recorded event that gives each of these its size."""
    order: NDArray[np.intp]
    """Where each was before it drifted."""
    origin: NDArray[np.int64]
    is_scratch: NDArray[np.bool_]
    regions: list[tuple[int, int]]
    has_inputs: bool = True

    def fits(self, settings: Settings, recorded_size: NDArray[np.int64]) -> bool:
        """TensorFlow holds a failed request for 10 s and tries again after each free, and so does this."""
        allocator = settings.new_allocator(None, VirtualMemory(regions=self.regions))
        size, origin = recorded_size[self.rows], self.origin.copy()
        addresses = np.zeros(len(size), np.uint64)
        done = 0
        while (failed := replay_events(allocator, size, origin, addresses, False)[0]) >= 0:
            freed = origin[done:failed]
            addresses[freed[freed >= 0]] = 0
            awaited = self._sure_to_be_freed(done, failed)
            awaited = awaited[addresses[awaited] != 0]
            if not len(awaited):
                return False
            for address in addresses[awaited].tolist():
                allocator.deallocate_raw(address)
            # The loop skips a free with no origin or no address, so it resumes at the failed request.
            addresses[awaited], size[done:failed], origin[done:failed] = 0, 0, -1
            done = failed
        return True

    def _sure_to_be_freed(self, since: int, waiting: int) -> NDArray[np.intp]:
        """Return the requests whose frees do not depend on the one that waits."""
        scratch = since + np.flatnonzero(self.is_scratch[since:waiting])
        near = slice(waiting, waiting + 4 * max(DRIFT_EVENTS))
        overtaken = self.origin[near][self.order[near] < self.order[waiting]]
        return np.array(sorted({*scratch.tolist(), *overtaken.tolist()} - {-1}), np.intp)


class Reruns:
    """The same events always give the same reruns."""

    def __init__(self, events: Events) -> None:
        self._size = events.size
        floor = events.floor_bytes()
        kept = _rows_that_matter(events, floor)
        thinned = events.take(kept)
        # NumPy keeps this generator's numbers the same from release to release.
        random = np.random.RandomState(0)
        self._as_recorded = _Rerun(kept, kept, thinned.origin, thinned.is_scratch, [])
        fed, rows = with_inputs(thinned, _largest_ordinary(thinned, floor))
        kept, is_no_input = kept[rows], rows_without_inputs(fed)
        self._next = 0
        self._reruns: list[_Rerun] = []
        for count in range(min(max(EVENTS_IN_ALL // len(kept), FEWEST_RERUNS), MOST_RERUNS)):
            group, member = divmod(count, RERUNS_PER_ALIGNED_INPUT)
            drift = random.random_sample(len(kept)) * DRIFT_EVENTS[(group + member) % len(DRIFT_EVENTS)]
            order = _drifted_order(fed, drift, floor)[: fed.end]
            has_inputs = member > 0 or is_no_input.all()
            order = order if has_inputs else order[is_no_input[order]]
            regions = [
                ((1 + slot) * SLOT_BYTES, SLOT_BYTES) for slot in random.permutation(REGION_SLOTS).tolist()
            ]
            drifted = fed.take(order)
            rerun = _Rerun(kept[order], order, drifted.origin, drifted.is_scratch, regions, bool(has_inputs))
            self._reruns.append(rerun)
        self._counts = Counter(rerun.has_inputs for rerun in self._reruns)

    def __len__(self) -> int:
        return len(self._reruns)

    def recorded_order_fits(self, settings: Settings, size: NDArray[np.int64]) -> bool:
        return self._as_recorded.fits(settings, size)

    def fit(self, settings: Settings, *, thorough: bool, size: NDArray[np.int64] | None = None) -> bool:
        """Tell whether nearly all of the reruns fit, both of those with inputs and of those without.

        `size` replaces the events' own. Unless it is to be thorough, it takes the word of the next few if
        they all fit.
        """
        size = self._size if size is None else size
        self._next = (self._next + SPOT_CHECKS) % len(self)
        failures: Counter[bool] = Counter()
        for count in range(1, len(self) + 1):
            rerun = self._reruns[(self._next + count) % len(self)]
            if not rerun.fits(settings, size):
                failures[rerun.has_inputs] += 1
                if failures[rerun.has_inputs] > round(self._counts[rerun.has_inputs] / RERUNS_PER_FAILURE):
                    return False
            if count == SPOT_CHECKS and not (failures or thorough):
                break
        return True


def stray_bytes(events: Events, need_bytes: int) -> int:
    """Return room for what no small drift brings about.

    A real run can put off a whole branch of its graph, or move a variable for good, and so leave a tensor or
    two where the peak needs the space.
    """
    row = _largest_ordinary(events, events.floor_bytes())
    largest = 0 if row is None else int(events.size[row])
    return min(STRAY_CHUNKS * largest, int(MOST_STRAY_SHARE * need_bytes))


def _largest_ordinary(events: Events, floor: int) -> int | None:
    """Return the first request of the largest tensor that comes and goes, and is not a large chunk."""
    rows = events.origin[events.origin >= 0]
    rows = rows[~events.is_scratch[rows] & (events.size[rows] < floor * LARGE_CHUNK)]
    size = events.size[rows]
    return int(rows[size == size.max()].min()) if len(rows) else None


def _rows_that_matter(events: Events, floor: int) -> NDArray[np.intp]:
    """Leave out the small chunks that soon go again: most of a real trace."""
    is_larger = events.size >= floor * SMALL_CHUNK
    larger_so_far = np.cumsum(is_larger)
    outlived = np.append(larger_so_far, len(events) + BRIEF_REQUESTS)[ends_of(events.origin)] - larger_so_far
    matters = (events.size > 0) & (is_larger | (outlived >= BRIEF_REQUESTS))
    rows = np.flatnonzero(np.where(events.origin < 0, matters, matters[events.origin]))
    keeps_peak = len(rows) and events.take(rows).floor_bytes() >= 0.99 * floor
    return rows if keeps_peak else np.arange(len(events))


def _drifted_order(events: Events, drift: NDArray[np.float64], floor: int) -> NDArray[np.intp]:
    """Return the order after each event is put off by its drift, as far as the job's data flow allows."""
    place = np.arange(len(events), dtype=np.float64)
    # Nothing passes an event of a large chunk. Ops that large mostly feed each other, so their order is set.
    is_fixed = np.where(events.origin < 0, events.size, events.size[events.origin]) >= floor * LARGE_CHUNK
    # Nor does anything pass the start of a step, which the program makes only after the last has ended.
    is_fixed[1:] |= events.step[1:] != events.step[:-1]
    next_fixed = np.minimum.accumulate(np.where(is_fixed, place, np.inf)[::-1])[::-1]
    time = np.minimum(place + drift, next_fixed)
    # A free stays behind every earlier request, since any of them may be by an op that reads the chunk.
    is_request = events.size > 0
    latest_request = np.maximum.accumulate(np.where(is_request, time, 0))
    return np.where(is_request, time, np.maximum(time, latest_request)).argsort(kind="stable")
