"""A heap as the bytes of TensorFlow's `MemoryDump`."""

import struct
from typing import TYPE_CHECKING

import numpy as np

from bfckit._core.dump_summary import summarize_bins
from bfckit._core.dump_writer import write_dump

if TYPE_CHECKING:
    from bfckit.model.heap import Heap

# What 0/0 gives on x86-64, and so what TensorFlow writes there when nothing is free.
_NOTHING_FREE = b"\x00\x00\xc0\xff"


def dump_bytes(heap: "Heap") -> bytes:
    gap_row = _central_gap_row(heap)
    summaries = summarize_bins(heap.size, heap.in_use, gap_row)
    in_use_bytes = int(summaries[:, 1].sum())
    history = heap.history
    return write_dump(
        allocator_name=heap.allocator_name or "",
        chunks={
            "address": heap.address,
            "size": heap.size,
            "in_use": heap.in_use,
            "requested_size": heap.requested_size,
            "op_name": None if heap.op_name is None else heap.op_name.codes,
            "freed_at_count": heap.freed_at_count,
            "action_count": heap.action_count,
            "step_id": heap.step_id,
        },
        op_names=() if heap.op_name is None else heap.op_name.names,
        gap_row=gap_row,
        summaries=summaries,
        snap_shots=np.empty((0, 2), np.int64)
        if history is None
        else np.column_stack((history.action_count.astype(np.int64), history.in_use_bytes)),
        stats=(
            heap.allocation_count or 0,
            in_use_bytes,
            heap.peak_bytes or 0,
            heap.largest_allocation_bytes or 0,
        ),
        fragmentation=_fragmentation(heap.pool_bytes - in_use_bytes, heap.largest_free_bytes),
    )


def _central_gap_row(heap: "Heap") -> int:
    if heap.central_gap_address is None:
        return -1
    rows = np.flatnonzero((heap.address == np.uint64(heap.central_gap_address)) & ~heap.in_use)
    return int(rows[0]) if len(rows) else -1


def _fragmentation(free_bytes: int, largest_free_bytes: int) -> bytes:
    return struct.pack("<f", (free_bytes - largest_free_bytes) / free_bytes) if free_bytes else _NOTHING_FREE
