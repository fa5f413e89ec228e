"""The size of each request at any batch, from traces of one job at two or more batches."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.fit.events import MOST_BYTES, Events
from bfckit.model.labels import Labels
from bfckit.model.trace import Trace

_Source: TypeAlias = tuple[str | None, str | None]
"""An op's name, and what it wanted the memory for."""
_Counts: TypeAlias = dict[int, int]
"""How often each size was requested, smallest first."""


class Scaling:
    """The events at one recorded batch, with each request matched to its like at the others."""

    def __init__(self, traces: Mapping[int, Trace], events: Mapping[int, Events], own_batch: int) -> None:
        self._batches = sorted(traces)
        self._events = events[own_batch]
        sources, sizes, self._kind_of_request = _kinds_of_request(traces[own_batch])
        own = _counts(sources, sizes, self._kind_of_request)
        prelude = _prelude(traces[own_batch], self._events)
        self._prelude_length = len(prelude)
        self._sizes = []
        for batch in self._batches:
            other = own if batch == own_batch else _counts(*_kinds_of_request(traces[batch]))
            matches = {each: _match(own[each], other.get(each, {}), batch, own_batch) for each in own}
            in_use = _prelude(traces[batch], events[batch]).sum()
            matched = [matches[source][size] for source, size in zip(sources, sizes, strict=True)]
            self._sizes.append(np.concatenate([prelude * (in_use / max(1, int(prelude.sum()))), matched]))

    def events_at(self, batch: float) -> Events:
        size = np.clip(np.rint(on_line(self._batches, self._sizes, batch)), 1, MOST_BYTES).astype(np.int64)
        prelude, by_kind = np.split(size, [self._prelude_length])
        size = np.zeros_like(self._events.size)
        size[self._events.size > 0] = np.concatenate([prelude, by_kind[self._kind_of_request]])
        return replace(self._events, size=size)


def on_line(batches: list[int], sizes: list[NDArray[np.float64]], batch: float) -> NDArray[np.float64]:
    """Return the sizes on the line through the two nearest batches. Past the last, none shrinks."""
    upper = min(max(int(np.searchsorted(batches, batch)), 1), len(batches) - 1)
    slope = (sizes[upper] - sizes[upper - 1]) / (batches[upper] - batches[upper - 1])
    if not batches[0] <= batch <= batches[-1]:
        slope = slope.clip(min=0)
    nearest = upper if batch >= batches[upper] else upper - 1
    return sizes[nearest] + slope * (batch - batches[nearest])


def _prelude(trace: Trace, events: Events) -> NDArray[np.int64]:
    """Return the requests that stand for the memory that was already in use."""
    return events.size[: np.count_nonzero(events.size) - trace.allocation_count]


def _kinds_of_request(trace: Trace) -> tuple[list[_Source], list[int], NDArray[np.intp]]:
    """Return each distinct source and size, and which of them each request is."""
    rows = np.flatnonzero(trace.size)
    kind = np.unique(trace.size[rows], return_inverse=True)[1]
    for labels in filter(None, (trace.op_name, trace.region_type)):
        kind = np.unique(kind * (len(labels.names) + 1) + labels.codes[rows] + 1, return_inverse=True)[1]
    examples = rows[np.unique(kind, return_index=True)[1]].tolist()
    sources = [(_label(trace.op_name, row), _label(trace.region_type, row)) for row in examples]
    return sources, trace.size[examples].tolist(), kind


def _label(labels: Labels | None, row: int) -> str | None:
    return None if labels is None else labels[row]


def _counts(sources: list[_Source], sizes: list[int], kind: NDArray[np.intp]) -> dict[_Source, _Counts]:
    counts: dict[_Source, _Counts] = defaultdict(dict)
    for source, size, count in zip(sources, sizes, np.bincount(kind).tolist(), strict=True):
        counts[source][size] = count
    return counts


def _match(own: _Counts, other: _Counts, other_batch: int, own_batch: int) -> dict[int, float]:
    """Return what each of one source's sizes is at the other batch."""
    scaled = {size: size * other_batch / own_batch for size in own}
    if not other:
        return scaled  # Errs towards a smaller batch.
    ratio = sum(other.values()) / sum(own.values())
    others, other_ends = list(other), np.cumsum(list(other.values()))
    left: dict[float, float] = {size: float(count) for size, count in other.items()}
    matches: dict[int, float] = {}
    # Start at the end where only a request that ignores the batch can have the same size at the other.
    for size in sorted(own, reverse=other_batch < own_batch):
        exact = [each for each in (size, scaled[size]) if left.get(each, 0) >= own[size] * ratio / 2]
        if exact:
            matches[size] = exact[0]
            left[exact[0]] -= own[size] * ratio
    is_spent = set(other) <= set(matches.values()) and len(other) < len(own)
    seen = 0
    for rank, (size, count) in enumerate(own.items()):
        if is_spent:  # The other run lacks this request, as it may an input.
            like = scaled[size]
        elif len(own) == len(other):
            like = others[rank]
        else:
            like = others[int(other_ends.searchsorted((seen + count / 2) * ratio))]
        matches.setdefault(size, like)
        seen += count
    return matches
