"""One failure, with all that follows from it."""

from functools import cached_property
from typing import Any

from bfckit.analysis.advice import give_advice
from bfckit.analysis.cause import find_cause, measure_miss
from bfckit.analysis.findings import Finding, FindingKind, find_patterns
from bfckit.analysis.futile import futile_remedies
from bfckit.analysis.holders import (
    Buffer,
    Holder,
    RepeatedSize,
    largest_holders,
    peak_buffers,
    repeated_sizes,
)
from bfckit.analysis.next_steps import next_steps
from bfckit.analysis.platform import Origin, Platform, find_platform
from bfckit.analysis.remedy import Advice
from bfckit.analysis.sentences import cause_sentence
from bfckit.model.failure import Failure

_FIGURES = (
    *("requested_bytes", "limit_bytes", "pool_bytes", "in_use_bytes", "padding_bytes"),
    *("largest_free_bytes", "peak_bytes"),
)


class Incident:
    """The fields of the message `Incident`; those that need no analysis are the failure's own.

    A log can have thousands of incidents and a screen shows one, so each part is worked out on first use.
    """

    def __init__(self, failure: Failure, origin: Origin = Origin.FILES) -> None:
        self.failure = failure
        self.origin = origin
        self.cause = find_cause(failure)

    def __getattr__(self, name: str) -> Any:
        if name == "failure":  # not yet set, while unpickling
            raise AttributeError(name)
        return getattr(self.failure, name)

    @cached_property
    def platform(self) -> Platform:
        return find_platform(self.failure, self.origin)

    @property
    def is_bare_heap(self) -> bool:
        """Whether there is only a heap, as from a dump with no log."""
        failure = self.failure
        return failure.heap is not None and failure.requested_bytes is None and failure.occurrences is None

    @property
    def free_bytes(self) -> int | None:
        pool, in_use = self.failure.pool_bytes, self.failure.in_use_bytes
        return None if pool is None or in_use is None else max(0, pool - in_use)

    @cached_property
    def hole_count(self) -> int | None:
        heap = self.failure.heap
        return None if heap is None else heap.chunk_count - int(heap.in_use.sum())

    @property
    def missed_by_bytes(self) -> int | None:
        return measure_miss(self.failure)[0]

    @cached_property
    def approximate(self) -> tuple[str, ...]:
        rests_on = {name: {name} for name in _FIGURES}
        rests_on["free_bytes"] = {"pool_bytes", "in_use_bytes"}
        rests_on["missed_by_bytes"] = measure_miss(self.failure)[1]
        return tuple(
            name
            for name, figures in rests_on.items()
            if figures & self.failure.approximate and getattr(self, name) is not None
        )

    @property
    def tensor(self) -> str | None:
        shape = self.failure.shape
        return None if shape is None else f"{self.failure.data_type or ''}[{','.join(map(str, shape))}]"

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(place.source for place in self.failure.places if place.source))

    @property
    def line(self) -> int | None:
        return self.failure.places[0].line if self.failure.places else None

    @property
    def run(self) -> int | None:
        return None if self.line is None else self.failure.run

    @cached_property
    def holders(self) -> tuple[Holder, ...]:
        return largest_holders(self.failure)

    @cached_property
    def repeated_sizes(self) -> tuple[RepeatedSize, ...]:
        return repeated_sizes(self.failure)

    @cached_property
    def peak_buffers(self) -> tuple[Buffer, ...]:
        return peak_buffers(self.failure)

    @cached_property
    def summary(self) -> str:
        return cause_sentence(self)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return find_patterns(self)

    def shows(self, *kinds: FindingKind) -> bool:
        return any(finding.kind in kinds for finding in self.findings)

    @cached_property
    def advice(self) -> tuple[Advice, ...]:
        return give_advice(self)

    @cached_property
    def futile_remedies(self) -> tuple[Advice, ...]:
        return futile_remedies(self)

    @cached_property
    def next_steps(self) -> tuple[Advice, ...]:
        return next_steps(self)
