"""The used chunks of one moment, and their totals by op, shape and type."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.holders import Holder, largest_rows
from bfckit.model.labels import Labels

if TYPE_CHECKING:
    from bfckit.model.heap import Heap


class Share(NamedTuple):
    """The fields of the message `Share`."""

    size_bytes: int
    chunk_count: int
    op_name: str | None = None
    shape: str | None = None
    data_type: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Holdings:
    """Unlike a `Heap`, this needs no addresses and no holes, so every trace gives it exactly."""

    size: NDArray[np.int64]
    requested_size: NDArray[np.int64] | None = None
    address: NDArray[np.uint64] | None = None
    op_name: Labels | None = None
    shape: Labels | None = None
    data_type: Labels | None = None
    unseen_bytes: int = 0
    """In use too, but in none of the rows: the trace does not have the allocation."""

    @classmethod
    def of_heap(cls, heap: "Heap") -> "Holdings":
        rows = np.flatnonzero(heap.in_use)
        return cls(
            size=heap.size[rows],
            requested_size=None if heap.requested_size is None else heap.requested_size[rows],
            address=heap.address[rows],
            op_name=take_labels(heap.op_name, rows),
        )

    @property
    def in_use_bytes(self) -> int:
        return int(self.size.sum()) + self.unseen_bytes

    @property
    def padding_bytes(self) -> int | None:
        return None if self.requested_size is None else int((self.size - self.requested_size).sum())

    def largest(self) -> tuple[Holder, ...]:
        return tuple(
            Holder(
                size_bytes=int(self.size[row]),
                address=None if self.address is None else int(self.address[row]),
                requested_bytes=None if self.requested_size is None else int(self.requested_size[row]),
                **self.labels(row, "op_name", "shape", "data_type"),
            )
            for row in largest_rows(self.size).tolist()
        )

    def labels(self, row: int, *columns: str) -> dict[str, str | None]:
        return {name: getattr(self, name)[row] for name in columns if getattr(self, name) is not None}

    def shares(self, *columns: str) -> tuple[Share, ...]:
        """Return the largest totals of chunks with equal labels; nothing if there is no such column."""
        known = [labels for name in columns if (labels := getattr(self, name)) is not None]
        if not known:
            return ()
        key = np.zeros(len(self.size), np.int64)
        for labels in known:
            key = key * (len(labels.names) + 1) + labels.codes + 1
        _, first, group, counts = np.unique(key, return_index=True, return_inverse=True, return_counts=True)
        totals = add_up(group, self.size, len(first))
        return tuple(
            Share(int(totals[each]), int(counts[each]), **self.labels(first[each], *columns))
            for each in largest_rows(totals).tolist()
        )


def take_labels(labels: Labels | None, rows: NDArray[np.intp]) -> Labels | None:
    return None if labels is None else Labels(labels.codes[rows], labels.names)


def add_up(group: NDArray[np.intp], values: NDArray[np.int64], group_count: int) -> NDArray[np.int64]:
    """Return each group's sum. `np.bincount` would go through floating point."""
    totals = np.zeros(group_count, np.int64)
    np.add.at(totals, group, values)
    return totals
