"""A heap as the page's script takes it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bfckit.model.heap import Heap
from bfckit.reporters.html.columns import pack, pack_labels


def heap_data(heap: Heap) -> dict[str, Any]:
    """Chunks lie end to end, so only a region needs an address. A dump's regions show as breaks."""
    is_first = np.ones(heap.chunk_count, np.bool_)
    is_first[1:] = heap.address[1:] != (heap.address + heap.size.astype(np.uint64))[:-1]
    if heap.regions is not None:
        is_first |= np.isin(heap.address, heap.regions.address)
    padding = None if heap.requested_size is None else (heap.size - heap.requested_size) * heap.in_use
    return {
        "count": heap.chunk_count,
        "size": pack(heap.size),
        "inUse": pack(heap.in_use),
        "padding": pack(None if padding is None else padding.clip(0, heap.size)),
        "op": pack_labels(heap.op_name),
        "regions": regions_data(heap.address[is_first], first=np.flatnonzero(is_first)),
    }


def regions_data(address: NDArray[np.uint64], **columns: NDArray[Any]) -> dict[str, Any]:
    return {"count": len(address), "address": pack(address)} | {
        name: pack(column) for name, column in columns.items()
    }
