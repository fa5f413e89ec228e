"""Memory that grows steadily from step to step, and the ops behind it. docs/profiles.md gives the rules."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.holders import largest_rows
from bfckit.analysis.holdings import add_up
from bfckit.analysis.moments import Moments
from bfckit.analysis.totals import rounded

FEWEST_STEPS = 5
POINTS_FOR_COUNTS = 5
POINTS_FOR_SIZES = 8
"""Sizes that vary at random rise this many times in a row once in 40,320 tries."""
LEAST_SHARE_OF_MEAN = 1 / 8
CONSTANTS_PER_STEP = 1024
"""Eager TensorFlow caches the scalars that it meets, outside any op. Less than this is taken for that."""


class Leak(NamedTuple):
    """The fields of the message `SteadyGrowth`."""

    bytes_per_step: int
    total_bytes: int
    chunk_count: int
    step_count: int
    requested_bytes: int
    op_name: str | None = None
    shape: str | None = None
    data_type: str | None = None


def find_leaks(moments: Moments, steps: NDArray[np.intp]) -> tuple[Leak, ...]:
    """Return the ops that hold more and more at the low point of each step, the fastest first."""
    if len(steps) < FEWEST_STEPS:
        return ()
    # Padding comes and goes with the layout, and could hide a small leak.
    level = moments.in_use_bytes
    if moments.padding_bytes is not None and not len(moments.gaps):
        level = level - moments.padding_bytes
    lows = _low_points(level, steps)
    if len(lows) > POINTS_FOR_SIZES:
        lows = lows[1:]  # The first step's state, such as an optimizer's, is no part of the rate.
    for window in (lows, lows[len(lows) // 2 :]):
        if len(window) < FEWEST_STEPS - 1 or not _still_rises(level[window]):
            continue
        rise = int(level[window[-1]] - level[window[0]])
        if not _is_set_up(moments, window, rise) and (leaks := _growing_ops(moments, window, rise)):
            return leaks
    return ()


def _is_set_up(moments: Moments, lows: NDArray[np.intp], rise: int) -> bool:
    """Whether the loop keeps most of what it takes and is a minor part of the job, as in making variables."""
    size = moments.trace.size
    asked = size[lows[0] : lows[-1]].sum(dtype=np.float64)
    return bool(2 * rise > asked and 3 * asked < size.sum(dtype=np.float64))


def _low_points(level: NDArray[np.int64], steps: NDArray[np.intp]) -> NDArray[np.intp]:
    within = level[steps[0] : steps[-1]]
    starts = steps[:-1] - steps[0]
    is_lowest = within == np.repeat(np.minimum.reduceat(within, starts), np.diff(steps))
    lowest = np.flatnonzero(is_lowest) + int(steps[0])
    first_in_each: NDArray[np.intp] = lowest[lowest.searchsorted(steps[:-1])]
    return first_in_each


def _still_rises(lows: NDArray[np.int64]) -> bool:
    """Whether new highs keep coming to the end. A cache or a queue that has filled up makes none."""
    highs = np.flatnonzero(np.diff(np.maximum.accumulate(lows))) + 1
    if not len(highs):
        return False
    return bool(len(lows) - 1 - highs[-1] <= np.diff(highs, prepend=0).max())


def _growing_ops(moments: Moments, lows: NDArray[np.intp], rise: int) -> tuple[Leak, ...]:
    trace = moments.trace
    op_count = 1 if trace.op_name is None else len(trace.op_name.names) + 1

    def ops_of(rows: NDArray[np.intp]) -> NDArray[np.intp]:
        codes = np.full(len(rows), -1) if trace.op_name is None else trace.op_name.codes[rows]
        return codes.astype(np.intp) + 1

    def live_at(point_count: int) -> list[NDArray[np.intp]]:
        points = np.linspace(0, len(lows) - 1, min(point_count, len(lows))).round().astype(np.intp)
        return [moments.live_at(event) for event in lows[points].tolist()]

    def asked(rows: NDArray[np.intp]) -> NDArray[np.int64]:
        return add_up(ops_of(rows), trace.size[rows], op_count)

    def taken(rows: NDArray[np.intp]) -> NDArray[np.int64]:
        """A scalar costs a whole chunk, however little it asks for."""
        return add_up(
            ops_of(rows), np.minimum(rounded(trace.size[rows]), moments.chunk_sizes[rows]), op_count
        )

    live = live_at(POINTS_FOR_COUNTS)
    counts = [np.bincount(ops_of(rows), minlength=op_count) for rows in live]
    grows = np.all([after > before for before, after in pairwise(counts)], axis=0)
    # Each step leaves much the same, where a model's variables are of all sizes.
    gains = np.diff([asked(rows) for rows in live], axis=0)
    is_even = gains.min(axis=0) >= LEAST_SHARE_OF_MEAN * gains.mean(axis=0)
    grows &= is_even & (gains[:, grows & is_even].sum() > gains[:, grows & ~is_even].sum())
    if len(lows) >= POINTS_FOR_SIZES:
        # One tensor that each step replaces with a longer one.
        sizes = map(asked, live_at(POINTS_FOR_SIZES))
        grows |= np.all([after > before for before, after in pairwise(sizes)], axis=0)
    # What merely replaces memory from before the trace does not raise the total.
    if 2 * rise < np.maximum(asked(live[-1]) - asked(live[0]), 0)[grows].sum():
        return ()

    step_count, last = len(lows) - 1, moments.holdings_at(int(lows[-1]))
    growth = np.maximum(taken(live[-1]) - taken(live[0]), 0) * grows
    if trace.op_name is not None and growth[0] < CONSTANTS_PER_STEP * step_count:
        growth[0] = 0
    is_new = live[-1] > lows[0]
    return tuple(
        Leak(
            bytes_per_step=round(int(growth[op]) / step_count),
            total_bytes=int(growth[op]),
            chunk_count=int(counts[-1][op] - counts[0][op]),
            step_count=step_count,
            requested_bytes=int(trace.size[live[-1][row]]),
            **last.labels(row, "op_name", "shape", "data_type"),
        )
        for op in largest_rows(growth).tolist()
        if growth[op] > 0
        for row in [_typical(trace.size[live[-1]], is_new & (ops_of(live[-1]) == op))]
    )


def _typical(size: NDArray[np.int64], among: NDArray[np.bool_]) -> int:
    """Return a row of the size that holds the most."""
    rows = np.flatnonzero(among)
    sizes, first, counts = np.unique(size[rows], return_index=True, return_counts=True)
    return int(rows[first[(sizes * counts).argmax()]])
