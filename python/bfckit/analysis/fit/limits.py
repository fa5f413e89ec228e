"""The minimum and the safe limit of one trace under one choice of settings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bfckit.analysis.fit.events import Events
from bfckit.analysis.fit.reruns import Reruns
from bfckit.analysis.fit.search import HEADROOM, MIB, Advance, first_settled, step_from
from bfckit.analysis.mid_run import earlier_peak_bytes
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
        self.earlier_peak_bytes = earlier_peak_bytes(trace)

    def trace_fits(self, settings: Settings) -> bool:
        return self.events.fit_in(settings.new_allocator(None, self.recorded.memory_for(settings)))

    def under(self, settings: Settings, advance: Advance) -> Limits:
        tried: dict[int, bool] = {}
        earlier_peak = self.earlier_peak_bytes or 0

        def trace_fits(mib: int) -> bool:
            if mib not in tried:
                tried[mib] = self.trace_fits(replace(settings, limit_bytes=mib * MIB))
                advance()
            return tried[mib]

        def all_fit(mib: int, every_one: bool) -> bool:
            limited = replace(settings, limit_bytes=mib * MIB)
            return trace_fits(mib) and self.reruns.fit(limited, every_one=every_one)

        def safe_from(least_bytes: int) -> int:
            safe = first_settled(_limits_from(least_bytes), all_fit, headroom=HEADROOM, stretch=STRETCH)
            assert safe is not None, "the limits have no end"
            return safe

        safe = safe_from(self.floor_bytes)
        # The earlier peak cannot be replayed, so it is given the same share of room as the trace's own.
        if self.peak_bytes and earlier_peak > self.peak_bytes:
            safe = safe_from(max(earlier_peak, safe * MIB * earlier_peak // self.peak_bytes))
        lowest = max(self.floor_bytes, earlier_peak)
        if safe * MIB < lowest:
            safe = safe_from(lowest)

        minimum = min(safe, next(filter(trace_fits, _limits_from(lowest))))
        # Where the steps are wider than 1 MiB, close in on the edge within the last of them.
        below = max((mib for mib in tried if mib < minimum), default=minimum)
        below = max(below, _whole_mib(lowest) - 1)
        while minimum - below > 1:
            middle = (below + minimum) // 2
            below, minimum = (below, middle) if trace_fits(middle) else (middle, minimum)

        fits = {mib * MIB: tried[mib] and mib * MIB >= lowest for mib in sorted(tried)}
        return Limits(
            minimum_limit_bytes=min(limit for limit in fits if fits[limit]),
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
