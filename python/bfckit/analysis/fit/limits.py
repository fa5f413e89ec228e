"""The minimum and the safe limit of one trace under one choice of settings."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from bfckit.analysis.fit.events import Events
from bfckit.analysis.fit.reruns import Reruns, stray_bytes
from bfckit.analysis.fit.search import HEADROOM, MIB, Advance, first_settled, step_from
from bfckit.analysis.playback import unplayed_peak_bytes
from bfckit.analysis.recorded_pool import infer_pool
from bfckit.analysis.settings import Settings
from bfckit.model.trace import Trace

STRETCH = 0.12


@dataclass(frozen=True, kw_only=True)
class Limits:
    minimum_limit_bytes: int
    safe_limit_bytes: int
    fitting_limit_bytes: tuple[int, ...]
    failing_limit_bytes: tuple[int, ...]


class LimitSearch:
    """Limits are whole MiB here, the unit in which TensorFlow takes them."""

    def __init__(self, trace: Trace, events: Events) -> None:
        self.events = events
        self.recorded = infer_pool(trace)
        self.reruns = Reruns(events)
        self.floor_bytes = events.floor_bytes()
        self.peak_bytes = None if trace.in_use_bytes is None else int(trace.in_use_bytes.max())
        self.unplayed_peak_bytes = unplayed_peak_bytes(trace)

    def trace_fits(self, settings: Settings) -> bool:
        return self.events.fit_in(settings.new_allocator(None, self.recorded.memory_for(settings)))

    def under(self, settings: Settings, advance: Advance) -> Limits:
        tried: dict[int, bool] = {}
        unplayed_peak = self.unplayed_peak_bytes

        def trace_fits(mib: int) -> bool:
            if mib not in tried:
                tried[mib] = self.trace_fits(replace(settings, limit_bytes=mib * MIB))
                advance()
            return tried[mib]

        def all_fit(mib: int, thorough: bool) -> bool:
            limited = replace(settings, limit_bytes=mib * MIB)
            return trace_fits(mib) and self.reruns.fit(limited, thorough=thorough)

        def first_fit(least_bytes: int) -> int:
            below = _whole_mib(least_bytes) - 1
            for mib in _limits_from(least_bytes):
                if trace_fits(mib):
                    break
                below = mib
            # Where the steps are wider than 1 MiB, close in on the edge within the last of them.
            return below + 1 + bisect_left(range(below + 1, mib), True, key=trace_fits)

        need = first_fit(self.floor_bytes) * MIB
        roomy = need + stray_bytes(self.events, need)
        # An earlier peak cannot be replayed, so it is given the same share of room as the trace's own.
        if self.peak_bytes and unplayed_peak > self.peak_bytes:
            roomy = roomy * unplayed_peak // self.peak_bytes
        minimum = first_fit(max(need, unplayed_peak))
        start = max(minimum * MIB, int(roomy / (1 + HEADROOM)))
        safe = first_settled(_limits_from(start), all_fit, headroom=HEADROOM, stretch=STRETCH)
        assert safe is not None, "the limits have no end"
        for mib in takewhile(lambda mib: mib * MIB < start, _limits_from(minimum * MIB)):
            trace_fits(mib)

        fits = {mib * MIB: tried[mib] and mib >= minimum for mib in sorted(tried)}
        return Limits(
            minimum_limit_bytes=minimum * MIB,
            safe_limit_bytes=safe * MIB,
            fitting_limit_bytes=tuple(limit for limit in fits if fits[limit]),
            failing_limit_bytes=tuple(limit for limit in fits if not fits[limit]),
        )


def _whole_mib(num_bytes: int) -> int:
    return -(-num_bytes // MIB)


def _limits_from(num_bytes: int) -> Iterator[int]:
    mib = _whole_mib(num_bytes)
    while True:
        yield mib
        mib += step_from(mib)
