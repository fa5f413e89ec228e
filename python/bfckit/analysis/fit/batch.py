"""The largest batch that is safe in a limit."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from bfckit._core.errors import InputError, OptionError
from bfckit.analysis.fit.events import MOST_BYTES, Events
from bfckit.analysis.fit.reruns import Reruns, stray_bytes
from bfckit.analysis.fit.scaling import Scaling, on_line
from bfckit.analysis.fit.search import HEADROOM, Advance, first_settled, step_from
from bfckit.analysis.playback import unplayed_peak_bytes
from bfckit.analysis.settings import Settings
from bfckit.model.trace import Trace
from bfckit.sizes import format_size

STRETCH = 0.03
MOST_BATCH = 1 << 40


class BatchSearch:
    def __init__(self, traces: Mapping[int, Trace], events: Mapping[int, Events], limit_bytes: int) -> None:
        if limit_bytes > MOST_BYTES:
            raise OptionError(f"the limit for a batch must be at most {format_size(MOST_BYTES)}")
        self._batches = sorted(traces)
        self._limit_bytes = limit_bytes
        self.floors = {batch: events[batch].floor_bytes() for batch in self._batches}
        smallest, largest = self._batches[0], self._batches[-1]
        if self.floors[largest] <= self.floors[smallest]:
            raise InputError(
                f"the profile of batch {largest:,} needs no more memory than that of batch {smallest:,}; "
                "check the numbers, or record batches that are further apart"
            )
        self._scaling = Scaling(traces, events, largest)
        self._unplayed_peaks = [np.array(float(unplayed_peak_bytes(traces[each]))) for each in self._batches]
        self.scaled_floors = {batch: self._scaling.events_at(batch).floor_bytes() for batch in self._batches}

        too_large = largest
        while self._may_fit(too_large):
            if (too_large := 2 * too_large) > MOST_BATCH:
                raise InputError(
                    "no request in these profiles grows enough with the batch to reach the limit"
                )
        self._ceiling = bisect_left(range(1, too_large), True, key=lambda batch: not self._may_fit(batch))
        # Each profile shows other orders and placements. Only op names tell how to scale up a smaller one.
        scalings = [self._scaling]
        if traces[second := self._batches[-2]].op_name is not None:
            scalings.append(Scaling(traces, events, second))
        self._runs = [(each, Reruns(each.events_at(max(1, self._ceiling)))) for each in scalings]

    def _may_fit(self, batch: int) -> bool:
        """Unlike a fit, this does turn from true to false just once."""
        unplayed_peak = float(on_line(self._batches, self._unplayed_peaks, batch))
        return max(self._scaling.events_at(batch).floor_bytes(), unplayed_peak) <= self._limit_bytes

    def under(self, settings: Settings, advance: Advance) -> int:
        """Return the largest batch, or 0 if none fits."""
        limit = self._limit_bytes
        limited = replace(settings, limit_bytes=limit)

        def holds(scaling: Scaling, reruns: Reruns, batch: int, thorough: bool) -> bool:
            events = scaling.events_at(batch)
            # With growth, a lower limit shrinks the last region alone, far more than a stray tensor would.
            room = 0 if settings.allow_growth else stray_bytes(events, limit)
            roomy_size = scaling.events_at(batch * (1 + HEADROOM)).size
            return (
                reruns.recorded_order_fits(replace(settings, limit_bytes=limit - room), events.size)
                and reruns.fit(limited, thorough=thorough, size=roomy_size)
                and reruns.fit(limited, thorough=thorough, size=events.size)
            )

        def all_fit(batch: int, thorough: bool) -> bool:
            advance()
            return all(holds(scaling, reruns, batch, thorough) for scaling, reruns in self._runs)

        return first_settled(_batches_below(self._ceiling), all_fit, headroom=0, stretch=STRETCH) or 0


def _batches_below(batch: int) -> Iterator[int]:
    while batch > 0:
        yield batch
        batch -= step_from(batch)
