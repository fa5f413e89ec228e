"""How one allocator's memory was used over a trace."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.holders import Holder
from bfckit.analysis.holdings import Holdings, Share
from bfckit.analysis.leaks import Leak, find_leaks
from bfckit.analysis.mid_run import earlier_peak_bytes, initial_bytes
from bfckit.analysis.moments import Moments
from bfckit.analysis.steps import find_steps
from bfckit.model.trace import Trace

SPANS = 100


class Span(NamedTuple):
    """The fields of the message `Span`."""

    first_event: int
    start_seconds: float | None
    least_bytes: int
    most_bytes: int
    most_padding_bytes: int | None
    most_fragmentation: float | None


class Usage:
    """The fields of the message `Usage`. The costly ones are worked out on first use."""

    def __init__(self, trace: Trace, source: str | None = None) -> None:
        self.trace = trace
        self.source = source
        self.moments = Moments(trace)
        self.allocator_name = trace.allocator_name
        self.limit_bytes = trace.limit_bytes
        self.allocation_count = trace.allocation_count
        self.deallocation_count = trace.deallocation_count
        self.initial_bytes = initial_bytes(trace)
        self.earlier_peak_bytes = earlier_peak_bytes(trace)

        peak = self.peak_event = self.moments.peak_event
        self.peak_bytes = 0 if peak is None else int(self.moments.in_use_bytes[peak])
        self.final_bytes = 0 if peak is None else int(self.moments.in_use_bytes[-1])
        self.peak_seconds = None if peak is None else self._seconds(peak)
        self.duration_seconds = None if peak is None else self._seconds(-1)
        is_taken = peak is not None and trace.size[peak] > 0
        self.peak_op_name = trace.op_name[peak or 0] if is_taken and trace.op_name is not None else None

    def _seconds(self, event: int) -> float | None:
        time = self.trace.time_ps
        return None if time is None else (int(time[event]) - int(time[0])) / 1e12

    @property
    def lifetime_peak_bytes(self) -> int | None:
        lifetime = self.trace.lifetime_peak_bytes
        return None if lifetime is None else int(lifetime.max(initial=0))

    @cached_property
    def holdings(self) -> Holdings:
        """What was live at the peak."""
        if self.peak_event is None:
            return Holdings(size=self.trace.size)
        return self.moments.holdings_at(self.peak_event)

    @property
    def chunk_count(self) -> int:
        return len(self.holdings.size)

    @property
    def unseen_bytes(self) -> int:
        return self.holdings.unseen_bytes

    @property
    def padding_bytes(self) -> int | None:
        padding = self.moments.padding_bytes
        return None if padding is None or self.peak_event is None else int(padding[self.peak_event])

    @property
    def fragmentation(self) -> float | None:
        column = self.trace.fragmentation
        return None if column is None or self.peak_event is None else _known(column[self.peak_event])

    @cached_property
    def holders(self) -> tuple[Holder, ...]:
        return self.holdings.largest()

    @cached_property
    def by_op(self) -> tuple[Share, ...]:
        return self.holdings.shares("op_name")

    @cached_property
    def by_shape(self) -> tuple[Share, ...]:
        return self.holdings.shares("shape", "data_type")

    @cached_property
    def by_data_type(self) -> tuple[Share, ...]:
        return self.holdings.shares("data_type")

    @cached_property
    def timeline(self) -> tuple[Span, ...]:
        return self.spans(SPANS)

    def spans(self, most: int) -> tuple[Span, ...]:
        """Cut the trace into spans of equally many events. Each figure is an extreme, so no spike is lost."""
        count = min(most, len(self.trace))
        if count == 0:
            return ()
        starts = np.arange(count) * len(self.trace) // count

        def highest(column: NDArray[Any] | None) -> list[Any]:
            return [None] * count if column is None else list(np.fmax.reduceat(column, starts).tolist())

        in_use = self.moments.in_use_bytes
        columns = (
            starts.tolist(),
            map(self._seconds, starts.tolist()),
            np.minimum.reduceat(in_use, starts).tolist(),
            highest(in_use),
            highest(self.moments.padding_bytes),
            map(_known, highest(self.trace.fragmentation)),
        )
        return tuple(Span(*figures) for figures in zip(*columns, strict=True))

    @cached_property
    def steps(self) -> NDArray[np.intp]:
        return find_steps(self.moments)

    @property
    def step_count(self) -> int | None:
        return len(self.steps) or None

    @cached_property
    def steady_growth(self) -> tuple[Leak, ...]:
        return find_leaks(self.moments, self.steps)

    @property
    def steps_to_limit(self) -> int | None:
        rate = sum(leak.total_bytes / leak.step_count for leak in self.steady_growth)
        return int(max(0, self.limit_bytes - self.peak_bytes) / rate) if rate and self.limit_bytes else None

    @property
    def gap_count(self) -> int | None:
        has_totals = self.trace.in_use_bytes is not None and self.trace.allocated_size is not None
        return len(self.moments.gaps) if has_totals else None

    @property
    def first_gap_event(self) -> int | None:
        return int(self.moments.gaps[0]) if len(self.moments.gaps) else None


def _known(share: float | None) -> float | None:
    return float(share) if share is not None and 0 <= share <= 1 else None
