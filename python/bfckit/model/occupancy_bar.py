"""The bar of 100 cells that TensorFlow logs with a failure."""

import numpy as np
from numpy.typing import NDArray

from bfckit.model.heap import Heap

CELLS = 100


def occupancy_bar(heap: Heap) -> str:
    """Draw `*` where a cell has any requested byte, else `x` where it has any padding, else `_`."""
    pool_bytes = heap.pool_bytes
    if pool_bytes == 0:
        return "<allocator contains no memory>"
    edges = np.array([-(-cell * pool_bytes // CELLS) for cell in range(CELLS + 1)])
    starts = np.cumsum(heap.size) - heap.size
    chunk_at_edge = np.searchsorted(starts, edges, side="right") - 1

    def touched(covered: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Find the cells that overlap the first `covered` bytes of any chunk."""
        before_chunk = (np.cumsum(covered) - covered)[chunk_at_edge]
        within_chunk = np.minimum(edges - starts[chunk_at_edge], covered[chunk_at_edge])
        return np.asarray(np.diff(before_chunk + within_chunk) > 0)

    allocated = heap.size * heap.in_use
    requested = allocated if heap.requested_size is None else heap.requested_size
    return "".join(np.where(touched(requested), "*", np.where(touched(allocated), "x", "_")))
