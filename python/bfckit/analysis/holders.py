"""What holds the memory."""

import heapq
from typing import TYPE_CHECKING, NamedTuple

from bfckit.model.failure import Failure

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LISTED = 10


class Holder(NamedTuple):
    size_bytes: int
    address: int | None = None
    requested_bytes: int | None = None
    op_name: str | None = None
    shape: str | None = None
    data_type: str | None = None


class RepeatedSize(NamedTuple):
    size_bytes: int
    chunk_count: int
    total_bytes: int


class Buffer(NamedTuple):
    size_bytes: int
    shape: str | None
    op_name: str | None
    source: str | None


def largest_holders(failure: Failure) -> tuple[Holder, ...]:
    """Return the largest used chunks; among equals, those at the lowest addresses."""
    heap = failure.heap
    if heap is None:
        groups = (failure.in_use_sizes or ())[: -LISTED - 1 : -1]
        return tuple(Holder(group.size) for group in groups for _ in range(min(group.count, LISTED)))[:LISTED]
    from bfckit.analysis.holdings import Holdings

    return Holdings.of_heap(heap).largest()


def repeated_sizes(failure: Failure) -> tuple[RepeatedSize, ...]:
    """Return the sizes that two or more used chunks share, by their total."""
    if failure.heap is None:
        groups = [(group.size, group.count) for group in failure.in_use_sizes or () if group.count > 1]
        groups = heapq.nlargest(LISTED, groups, key=lambda group: group[0] * group[1])
    else:
        import numpy as np

        sizes, counts = np.unique(failure.heap.size[failure.heap.in_use], return_counts=True)
        sizes, counts = sizes[counts > 1], counts[counts > 1]
        groups = [(int(sizes[row]), int(counts[row])) for row in largest_rows(sizes * counts)]
    return tuple(RepeatedSize(size, count, size * count) for size, count in groups)


def peak_buffers(failure: Failure) -> tuple[Buffer, ...]:
    buffers = failure.executable.peak_buffers if failure.executable else ()
    return tuple(
        Buffer(
            buffer.size,
            buffer.shape,
            buffer.op_name or buffer.label,
            ":".join(str(part) for part in (buffer.source_file, buffer.source_line) if part) or None,
        )
        for buffer in heapq.nlargest(LISTED, buffers, key=lambda buffer: buffer.size)
    )


def largest_rows(values: "NDArray[np.int64]") -> "NDArray[np.intp]":
    """Return the rows of the largest values, in descending order, without sorting the rest."""
    import numpy as np

    floor = np.partition(values, -LISTED)[-LISTED] if len(values) > LISTED else 0
    rows = np.concatenate([np.flatnonzero(values > floor), np.flatnonzero(values == floor)[:LISTED]])
    return rows[np.argsort(-values[rows], kind="stable")[:LISTED]]
