"""What a replay asks of an allocator: a trace's events, and those that the trace only implies."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.mid_run import earlier_peak_bytes, with_prelude
from bfckit.analysis.totals import bytes_in_use, dropped_frees, find_gaps, padding_in_use
from bfckit.model.trace import Trace


@dataclass(frozen=True, eq=False)
class Playback:
    """`size` and `origin` are as in a `Trace`."""

    size: NDArray[np.int64]
    origin: NDArray[np.int64]
    prelude_length: int
    """How many requests come first, to take up the memory that was already in use."""
    rows: slice | NDArray[np.intp]
    """Where the trace's own events are."""

    @classmethod
    def of(cls, trace: Trace) -> "Playback":
        size, origin = with_prelude(trace)
        start = len(size) - len(trace)
        chunks, gone_by = dropped_frees(trace)
        if not len(chunks):
            return cls(size, origin, start, slice(start, None))
        before, old_rows = gone_by + start, np.arange(len(size))
        rows = old_rows + np.sort(before).searchsorted(old_rows, side="right")
        origin = np.insert(np.where(origin < 0, -1, rows[origin]), before, rows[chunks + start])
        return cls(np.insert(size, before, 0), origin, start, rows[start:])

    def row_of(self, event: int) -> int:
        return int(np.arange(len(self.size))[self.rows][event])

    def event_at(self, row: int) -> int:
        """Return the trace's event at a request's row; negative for one of the prelude."""
        if row < self.prelude_length:
            return row - self.prelude_length
        return int(np.arange(len(self.size))[self.rows].searchsorted(row))


def unplayed_peak_bytes(trace: Trace) -> int:
    """Return a need that the totals show and a playback may lack: before the trace, or in dropped events."""
    earlier = earlier_peak_bytes(trace) or 0
    if not len(find_gaps(trace)):
        return earlier
    padding = padding_in_use(trace)
    return max(earlier, int((bytes_in_use(trace) - (0 if padding is None else padding)).max()))
