"""A pool cut into cells of equal size, for pictures that are to scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bfckit.model.heap import Heap


@dataclass(frozen=True, eq=False)
class Occupancy:
    """The bytes of each kind in each cell. Regions lie end to end, in address order."""

    requested_bytes: NDArray[np.int64]
    padding_bytes: NDArray[np.int64]
    free_bytes: NDArray[np.int64]
    first_hole: NDArray[np.int64]
    """With `last_hole`, the holes that a cell touches, numbered from 1. Meaningless where nothing is free."""
    last_hole: NDArray[np.int64]


def measure_occupancy(heap: Heap, cell_count: int) -> Occupancy:
    """Return the occupancy of a pool that has at least `cell_count` bytes."""
    ends = np.cumsum(heap.size)
    pool_bytes = int(ends[-1])
    # Python's integers, because the product can pass 64 bits.
    edges = np.array([pool_bytes * cell // cell_count for cell in range(cell_count + 1)], dtype=np.int64)
    before_edge = np.searchsorted(ends, edges, side="left")
    after_edge = np.searchsorted(ends, edges[:-1], side="right")
    into_chunk = edges - (ends[before_edge] - heap.size[before_edge])

    def per_cell(leading_bytes: NDArray[np.int64]) -> NDArray[np.int64]:
        """Spread the leading part of every chunk over the cells."""
        in_chunk = leading_bytes[before_edge]
        so_far: NDArray[np.int64] = np.cumsum(leading_bytes)[before_edge] - in_chunk
        so_far += np.minimum(into_chunk, in_chunk)
        return np.diff(so_far)

    used = per_cell(heap.size * heap.in_use)
    requested = used if heap.requested_size is None else per_cell(heap.requested_size * heap.in_use)
    holes_so_far = np.cumsum(~heap.in_use, dtype=np.int64)
    return Occupancy(
        requested_bytes=requested,
        padding_bytes=used - requested,
        free_bytes=np.diff(edges) - used,
        first_hole=holes_so_far[after_edge] + heap.in_use[after_edge],
        last_hole=holes_so_far[before_edge[1:]],
    )
