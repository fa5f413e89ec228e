"""The figures of one failure."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from bfckit.analysis.cause import Cause, find_cause
from bfckit.analysis.holders import Holder, RepeatedSize, largest_holders, repeated_sizes
from bfckit.model.heap import Heap


class Outcome(Enum):
    FATAL = auto()
    RECOVERED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, kw_only=True)
class Incident:
    """The fields of the message `Incident`, and the heap that they describe."""

    heap: Heap = field(repr=False)
    allocator_name: str | None
    outcome: Outcome
    cause: Cause
    occurrences: int | None
    requested_bytes: int | None
    op_name: str | None
    limit_bytes: int | None
    pool_bytes: int
    in_use_bytes: int
    padding_bytes: int | None
    free_bytes: int
    largest_free_bytes: int
    peak_bytes: int | None
    chunk_count: int
    hole_count: int
    holders: tuple[Holder, ...]
    repeated_sizes: tuple[RepeatedSize, ...]
    sources: tuple[str, ...]


def describe(
    heap: Heap,
    *,
    requested_bytes: int | None = None,
    op_name: str | None = None,
    occurrences: int | None = None,
    sources: Iterable[str] = (),
) -> Incident:
    """Return the incident of a heap, and of the request that failed on it if that is known."""
    pool_bytes, in_use_bytes = heap.pool_bytes, heap.in_use_bytes
    return Incident(
        heap=heap,
        allocator_name=heap.allocator_name,
        outcome=Outcome.UNKNOWN,
        cause=find_cause(heap, requested_bytes),
        occurrences=occurrences,
        requested_bytes=requested_bytes,
        op_name=op_name,
        limit_bytes=heap.limit_bytes,
        pool_bytes=pool_bytes,
        in_use_bytes=in_use_bytes,
        padding_bytes=heap.padding_bytes,
        free_bytes=pool_bytes - in_use_bytes,
        largest_free_bytes=heap.largest_free_bytes,
        peak_bytes=heap.peak_bytes,
        chunk_count=heap.chunk_count,
        hole_count=heap.chunk_count - int(np.count_nonzero(heap.in_use)),
        holders=largest_holders(heap),
        repeated_sizes=repeated_sizes(heap),
        sources=tuple(sources),
    )


def fold_repeats(heaps: Iterable[tuple[Heap, str | None]]) -> tuple[Incident, ...]:
    """Return one incident for each distinct heap, given each heap with the name of its source.

    TensorFlow writes a dump at every attempt, so one failure leaves several files with the same heap.
    """
    distinct: dict[object, tuple[Heap, list[str]]] = {}
    for heap, source in heaps:
        _, sources = distinct.setdefault(_contents(heap), (heap, []))
        if source is not None and source not in sources:
            sources.append(source)
    return tuple(describe(heap, sources=sources) for heap, sources in distinct.values())


def _contents(heap: Heap) -> object:
    columns = (heap.address, heap.size, heap.in_use, heap.requested_size)
    chunks = (None if column is None else column.tobytes() for column in columns)
    return (heap.allocator_name, heap.limit_bytes, *chunks)
