"""The one moment of one allocator that stands for each side of a diff."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bfckit._core.errors import InputError
from bfckit.analysis.answer import lead_incident
from bfckit.analysis.holdings import Holdings
from bfckit.analysis.incident import Incident
from bfckit.analysis.usage import Usage
from bfckit.model.evidence import Evidence


class Side:
    """The fields of the message `DiffSide`."""

    allocator_name: str | None
    source: str | None
    moment: str | None
    holdings: Holdings
    event: int | None = None
    pool_bytes: int | None = None
    usage: Usage | None = None

    @property
    def in_use_bytes(self) -> int:
        return self.holdings.in_use_bytes

    @property
    def padding_bytes(self) -> int | None:
        return self.holdings.padding_bytes

    @property
    def chunk_count(self) -> int:
        return len(self.holdings.size)

    @property
    def unseen_bytes(self) -> int:
        return self.holdings.unseen_bytes


class TraceSide(Side):
    def __init__(self, usage: Usage, at_end: bool) -> None:
        self.usage = usage
        self.allocator_name, self.source = usage.allocator_name, usage.source
        self.moment = "at its end" if at_end else "at its peak"
        self.event = len(usage.trace) - 1 if at_end and len(usage.trace) else usage.peak_event
        self.holdings = usage.holdings if self.event is None else usage.moments.holdings_at(self.event)
        self._recorded_bytes = 0 if self.event is None else int(usage.moments.in_use_bytes[self.event])

    @property
    def in_use_bytes(self) -> int:
        """The allocator's own total. Where frees were dropped, the chunks add up to more."""
        return self._recorded_bytes


class FailureSide(Side):
    def __init__(self, incident: Incident) -> None:
        self.failure = failure = incident.failure
        self.allocator_name, self.pool_bytes = failure.allocator_name, failure.pool_bytes
        self.source = incident.sources[0] if incident.sources else None
        self.moment = None if incident.line is None else f"at the failure on line {incident.line}"

    @cached_property
    def holdings(self) -> Holdings:  # type: ignore[override]
        if self.failure.heap is not None:
            return Holdings.of_heap(self.failure.heap)
        groups = self.failure.in_use_sizes or ()
        sizes = np.array([group.size for group in groups], np.int64)
        return Holdings(size=sizes.repeat([group.count for group in groups]))


class Candidates(NamedTuple):
    """What one argument holds, under the name that errors call it by."""

    name: str
    evidence: Evidence

    def sides(self, from_traces: bool, at_end: bool) -> dict[str | None, Side]:
        incidents = [
            Incident(failure)
            for failure in self.evidence.failures
            if failure.heap is not None or failure.in_use_sizes is not None
        ]
        profiles = self.evidence.profiles
        if incidents and not from_traces:
            names = dict.fromkeys(each.allocator_name for each in incidents)
            groups = {name: [each for each in incidents if each.allocator_name == name] for name in names}
            return {name: FailureSide(group[lead_incident(group) or 0]) for name, group in groups.items()}
        if len(profiles) > 1:
            listed = ", ".join(str(profile.source) for profile in profiles[-8:])
            raise InputError(f"{self.name} holds {len(profiles):,} profiles; choose one, such as {listed}")
        if profiles:
            usages = [Usage(trace, profiles[0].source) for trace in profiles[0].traces]
            return {usage.allocator_name: TraceSide(usage, at_end) for usage in usages}
        if self.evidence.failures:
            raise InputError(
                f"{self.name} has no whole list of chunks to compare; "
                '"bfckit run -- python train.py" leaves one, and a dump too'
            )
        raise InputError(f"{self.name} has no memory failure, dump or profile to compare")


def choose_sides(
    before: Candidates, after: Candidates, allocator_name: str | None, at_end: bool
) -> tuple[Side, Side, tuple[str, ...]]:
    """Return the two sides, and what a reader should know about the choice."""
    from_traces = bool(before.evidence.profiles and after.evidence.profiles)
    old, new = before.sides(from_traces, at_end), after.sides(from_traces, at_end)
    shared = [name for name in new if name in old]
    if allocator_name is not None:
        for each, sides in ((before, old), (after, new)):
            if allocator_name not in sides:
                raise InputError(
                    f"{each.name} has no allocator named {allocator_name!r}; it has {_listed(sides)}"
                )
        shared = [allocator_name]
    if shared:
        name = max(shared, key=lambda name: abs(new[name].in_use_bytes - old[name].in_use_bytes))
        pair = old[name], new[name]
    elif len(old) == len(new) == 1:
        pair = (*old.values(), *new.values())  # type: ignore[assignment]
    else:
        raise InputError(
            f"{before.name} and {after.name} have no allocator in common: "
            f"one has {_listed(old)}, the other {_listed(new)}"
        )
    others = [name for name in shared if name != pair[1].allocator_name]
    return *pair, (*_caveats(*pair, others), *before.evidence.skipped, *after.evidence.skipped)


def _listed(names: dict[str | None, Side] | list[str | None]) -> str:
    return ", ".join(map(repr, names))


def _caveats(before: Side, after: Side, others: list[str | None]) -> Iterator[str]:
    if others:
        yield f"This allocator changed most. --allocator picks another: {_listed(others)}."
    if before.allocator_name and after.allocator_name and before.allocator_name != after.allocator_name:
        yield f"These are different allocators: {before.allocator_name} and {after.allocator_name}."
    if before.holdings.op_name is None or after.holdings.op_name is None:
        yield "To compare by op, both sides must name their ops, as profiles do."
    for label, side in (("A", before), ("B", after)):
        if side.usage and side.usage.initial_bytes and side.unseen_bytes:
            yield (
                f"{label} starts mid-run, and what it already held has no op or size. "
                f"An op may hold more in {label} than the tables show."
            )
        if side.usage and side.usage.gap_count:
            yield f"{label} has dropped events, so its chunks may not add up to its total."
