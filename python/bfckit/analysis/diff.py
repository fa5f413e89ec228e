"""What grew between two moments."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.diff_sides import Side
from bfckit.analysis.holdings import Holdings, add_up
from bfckit.analysis.leaks import Leak
from bfckit.analysis.totals import rounded

MOST_CHANGES = 500
"""In each direction."""


class Change(NamedTuple):
    """The fields of the message `Change`."""

    growth_bytes: int
    before_bytes: int
    after_bytes: int
    before_count: int
    after_count: int
    size_bytes: int
    size_count_growth: int
    size_class_bytes: int | None = None
    op_name: str | None = None


class Diff(NamedTuple):
    """The fields of the message `Diff`."""

    before: Side
    after: Side
    growth_bytes: int
    by_size_class: tuple[Change, ...]
    by_op: tuple[Change, ...]
    steady_growth: tuple[Leak, ...]
    is_by_request: bool


def compare(before: Side, after: Side) -> Diff:
    old, new = before.holdings, after.holdings
    chunk = np.concatenate([old.size, new.size])
    is_after = np.arange(len(chunk)) >= len(old.size)
    # One tensor gets a larger chunk on one day than on another, so the request identifies it better.
    size, is_by_request = chunk, False
    if old.requested_size is not None and new.requested_size is not None:
        requested = np.concatenate([old.requested_size, new.requested_size])
        size, is_by_request = rounded(requested), True

    power = np.left_shift(1, np.arange(63, dtype=np.int64)).searchsorted(size, side="right") - 1
    by_size = _changes(np.maximum(power, 0), size, chunk, is_after)
    names, ops = _ops(old, new)
    by_op = [] if ops is None else _changes(ops, size, chunk, is_after)
    return Diff(
        before=before,
        after=after,
        growth_bytes=after.in_use_bytes - before.in_use_bytes,
        by_size_class=tuple(change._replace(size_class_bytes=1 << group) for group, change in by_size),
        by_op=tuple(change._replace(op_name=names[group]) for group, change in by_op),
        steady_growth=after.usage.steady_growth if after.usage else (),
        is_by_request=is_by_request,
    )


def _ops(*both: Holdings) -> tuple[list[str | None], NDArray[np.intp] | None]:
    """Return the names, and each chunk's place among them if both sides name their ops."""
    places: dict[str | None, int] = {}
    columns = []
    for holdings in both:
        if holdings.op_name is None:
            return [], None
        # A code of -1 picks the last.
        place = [places.setdefault(name, len(places)) for name in (*holdings.op_name.names, None)]
        columns.append(np.array(place, np.intp)[holdings.op_name.codes])
    return list(places), np.concatenate(columns)


def _changes(
    group: NDArray[np.intp], size: NDArray[np.int64], chunk: NDArray[np.int64], is_after: NDArray[np.bool_]
) -> list[tuple[int, Change]]:
    """Return the groups whose bytes differ, from the one that grew most to the one that shrank most."""
    group_count = int(group.max(initial=0)) + 1
    cell = 2 * group + is_after
    totals = add_up(cell, chunk, 2 * group_count).reshape(-1, 2)
    counts = np.bincount(cell, minlength=2 * group_count).reshape(-1, 2)
    growth = totals[:, 1] - totals[:, 0]
    order = np.argsort(-growth, kind="stable")
    listed = [*order[growth[order] > 0][:MOST_CHANGES], *order[growth[order] < 0][-MOST_CHANGES:]]

    # Within each group, the one size that accounts for the most of its change.
    sizes, size_place = np.unique(size, return_inverse=True)
    pairs, pair = np.unique(group * len(sizes) + size_place, return_inverse=True)
    pair_group, pair_size = np.divmod(pairs, max(len(sizes), 1))
    sign = np.where(is_after, 1, -1)
    weight = add_up(pair, sign * chunk, len(pairs)) * np.sign(growth)[pair_group]
    count_growth = add_up(pair, sign, len(pairs))
    changes = []
    for each in map(int, listed):
        start, end = pair_group.searchsorted([each, each + 1])
        lead = start + weight[start:end].argmax()
        figures = (growth[each], *totals[each], *counts[each], sizes[pair_size[lead]], count_growth[lead])
        changes.append((each, Change._make([*map(int, figures), None, None])))
    return changes
