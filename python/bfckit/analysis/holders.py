"""What holds the memory of a heap."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bfckit.model.heap import Heap

LISTED = 10


@dataclass(frozen=True)
class Holder:
    address: int
    size_bytes: int
    requested_bytes: int | None
    op_name: str | None


@dataclass(frozen=True)
class RepeatedSize:
    size_bytes: int
    chunk_count: int
    total_bytes: int


def largest_holders(heap: Heap) -> tuple[Holder, ...]:
    """Return the largest used chunks; among equals, those at the lowest addresses."""
    used = np.flatnonzero(heap.in_use)
    return tuple(
        Holder(
            address=int(heap.address[row]),
            size_bytes=int(heap.size[row]),
            requested_bytes=None if heap.requested_size is None else int(heap.requested_size[row]),
            op_name=None if heap.op_name is None else heap.op_name[row],
        )
        for row in used[_largest(heap.size[used])].tolist()
    )


def repeated_sizes(heap: Heap) -> tuple[RepeatedSize, ...]:
    """Return the sizes that two or more used chunks share, by their total."""
    sizes, counts = np.unique(heap.size[heap.in_use], return_counts=True)
    sizes, counts = sizes[counts > 1], counts[counts > 1]
    totals = sizes * counts
    return tuple(
        RepeatedSize(int(sizes[row]), int(counts[row]), int(totals[row])) for row in _largest(totals)
    )


def _largest(values: NDArray[np.int64]) -> NDArray[np.intp]:
    """Return the rows of the largest values, in descending order, without sorting the rest."""
    floor = np.partition(values, -LISTED)[-LISTED] if len(values) > LISTED else 0
    rows = np.concatenate([np.flatnonzero(values > floor), np.flatnonzero(values == floor)[:LISTED]])
    return rows[np.argsort(-values[rows], kind="stable")[:LISTED]]
