"""A `MemoryDump` as a heap. A dump repeats itself in its summaries, which is how damage is found."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bfckit._core.dump_checks import check_sizes, first_out_of_order
from bfckit._core.dump_scanner import scan_dump
from bfckit._core.dump_summary import summarize_bins
from bfckit._core.errors import InputError
from bfckit.model.heap import Heap, History
from bfckit.model.labels import Labels
from bfckit.readers import limits
from bfckit.sizes import MAX_SIZE

if TYPE_CHECKING:
    from bfckit._core.dump_scanner import ScannedDump
    from bfckit.readers.source import Input


def heap_in(file: "Input") -> Heap:
    return heap_from_dump(file.read_all(), may_be_cut=file.declared_kind is None)


def heap_from_dump(data: NDArray[np.uint8], *, may_be_cut: bool) -> Heap:
    """`may_be_cut` is false for a message that a program built, which may have chunks and nothing else."""
    dump = scan_dump(data, limits.MOST_ROWS)
    chunks, gap_row = dump["chunks"], dump["gap_row"]
    # Stats are written last, so a file that is cut between two fields has none.
    if dump["stats"] is None and (may_be_cut or len(dump["summaries"]) or not len(chunks["size"])):
        raise InputError(f"is cut short: it ends at byte {len(data):,}, before the allocator's stats")
    gap_address = None if gap_row < 0 else int(chunks["address"][gap_row])
    _check_sizes(chunks)
    _check_totals(dump)
    chunks = in_address_order(chunks)

    count, in_use_bytes, peak, largest = dump["stats"] or (0, 1, 0, 0)
    has_stats = peak >= in_use_bytes  # a writer that does not know them leaves them at 0
    snap_shots = dump["snap_shots"]
    return Heap(
        address=chunks["address"],
        size=chunks["size"],
        in_use=chunks["in_use"],
        requested_size=_requested_sizes(chunks),
        op_name=Labels(chunks["op_name"], dump["op_names"]) if "op_name" in chunks else None,
        step_id=chunks.get("step_id"),
        action_count=chunks.get("action_count"),
        freed_at_count=chunks.get("freed_at_count"),
        allocator_name=dump["allocator_name"] or None,
        central_gap_address=gap_address,
        allocation_count=count if count or has_stats else None,
        peak_bytes=peak if has_stats else None,
        largest_allocation_bytes=largest if largest or has_stats else None,
        history=History(snap_shots[:, 0].astype(np.uint64), snap_shots[:, 1].copy())
        if len(snap_shots)
        else None,
    )


def _requested_sizes(chunks: dict[str, NDArray[Any]]) -> NDArray[np.int64] | None:
    """No request is for 0 bytes, so a used chunk with that value comes from a writer that did not know."""
    known = np.count_nonzero(chunks["requested_size"]) == np.count_nonzero(chunks["in_use"])
    return chunks["requested_size"] if known else None


def _check_sizes(chunks: dict[str, NDArray[Any]]) -> None:
    size, requested = chunks["size"], chunks["requested_size"]
    row, total = check_sizes(size, requested)
    if row >= 0:
        raise InputError(
            f"is damaged: chunk {row:,} has size {size[row]:,} for a request of {requested[row]:,}"
        )
    if total > MAX_SIZE:
        raise InputError("is damaged: its chunks add up to more memory than any device has")


def _check_totals(dump: "ScannedDump") -> None:
    chunks, recorded, stats = dump["chunks"], dump["summaries"], dump["stats"]
    expected = summarize_bins(chunks["size"], chunks["in_use"], dump["gap_row"])
    if len(recorded) not in (0, len(expected)):
        raise InputError(f"is damaged: it has {len(recorded):,} bin summaries instead of {len(expected)}")
    if len(recorded):
        recorded[:, 0] = recorded[:, 0].astype(np.int32)
        differing = np.flatnonzero((recorded[recorded[:, 0].argsort()] != expected).any(axis=1))
        if len(differing):
            raise InputError(f"is damaged: its chunks do not add up to its summary of bin {differing[0]}")
    in_use_bytes = int(expected[:, 1].sum())
    if stats is not None and stats[1] != in_use_bytes:
        raise InputError(
            f"is damaged: its used chunks add up to {in_use_bytes:,} bytes, its stats to {stats[1]:,}"
        )
    if stats is not None and min(stats) < 0:
        raise InputError("is damaged: its stats have a negative figure")


def in_address_order(chunks: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    if first_out_of_order(chunks["address"], chunks["size"]) >= 0:
        order = chunks["address"].argsort(kind="stable")
        chunks = {name: column[order] for name, column in chunks.items()}
        if (row := first_out_of_order(chunks["address"], chunks["size"])) >= 0:
            raise InputError(f"is damaged: two chunks overlap at {int(chunks['address'][row]):#x}")
    address, size = chunks["address"], chunks["size"]
    if len(address) and int(address[-1]) + int(size[-1]) > 1 << 64:
        raise InputError("is damaged: its last chunk ends past the highest address")
    return chunks
