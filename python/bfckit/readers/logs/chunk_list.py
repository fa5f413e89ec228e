"""The chunk lines of one report, and the proof that none is missing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bfckit._core.dump_summary import summarize_bins
from bfckit._core.errors import InputError
from bfckit._core.log_scanner import CHUNK_ROW_BYTES
from bfckit.model.heap import Heap, Regions
from bfckit.model.labels import Labels
from bfckit.readers.dump import in_address_order
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.pool_report import PoolReport, bin_of
from bfckit.readers.logs.sizes import GRANULE, agree
from bfckit.sizes import MAX_SIZE

ROW = np.dtype(
    {
        "names": ["address", "size", "in_use", "ends_region"],
        "formats": [np.uint64, np.int64, np.bool_, np.bool_],
        "itemsize": CHUNK_ROW_BYTES,
    }
)


@dataclass(frozen=True)
class Bins:
    """The figures that an allocator would print for each bin of some chunks."""

    rows: list[list[int]]

    @classmethod
    def of(cls, size: NDArray[np.int64], in_use: NDArray[np.bool_]) -> "Bins":
        return cls(summarize_bins(size, in_use, -1).tolist())

    def surplus(self, line: list[Any], counts_only_holes: bool = False) -> int | None:
        """Return how many more holes the chunks have than a Bin line, or None if the rest differs."""
        bin_size, count, used_count, total, used_total, *_ = line
        _, our_used_total, our_total, our_used_count, our_count = self.rows[bin_of(bin_size)]
        if counts_only_holes:
            our_total, our_count = our_total - our_used_total, our_count - our_used_count
        elif used_count != our_used_count or not agree(used_total, (our_used_total, 0)):
            return None
        surplus: int = our_count - count
        return surplus if surplus or agree(total, (our_total, 0)) else None


def whole_heap(report: PoolReport) -> Heap | None:
    """Return the heap if the chunks contradict none of the report's totals, and some prove them whole."""
    batches = report.all(Part.CHUNKS)
    rows = np.frombuffer(b"".join(data for data, _ in batches), ROW)
    columns = {name: rows[name].copy() for name in ("address", "size", "in_use", "ends_region")}
    op_names = _add_holders(columns, batches)
    if columns["size"].sum(dtype=np.float64) > MAX_SIZE:
        return None
    try:
        columns = in_address_order(columns)
    except InputError:
        return None
    heap = Heap(
        address=columns["address"],
        size=columns["size"],
        in_use=columns["in_use"],
        op_name=Labels(columns["op_name"], op_names) if op_names else None,
        action_count=columns.get("action_count"),
        step_id=columns.get("step_id"),
        regions=_regions(columns),
    )
    return heap if _is_whole(heap, report) else None


def _is_whole(heap: Heap, report: PoolReport) -> bool:
    bins = Bins.of(heap.size, heap.in_use)
    in_use, pool = (sum(row[column] for row in bins.rows) for column in (1, 2))
    counts_only_holes = report.bins_may_count_only_holes()
    surpluses = [bins.surplus(line, counts_only_holes) for line in report.all(Part.BIN)]
    # The central gap of a partitioned pool is in no bin.
    allowed = ([], [1]) if report.first(Part.POOL_SUMMARY) else ([],)
    if [surplus for surplus in surpluses if surplus != 0] not in allowed:
        return False
    stated_in_use, stated_pool = report.in_use(), report.pool()
    regions = sum(size for (size,) in report.all(Part.REGION))
    if any(
        size and not agree(size, (ours, 0)) for size, ours in [(stated_in_use, in_use), (stated_pool, pool)]
    ):
        return False
    if regions > pool:
        return False
    if stated_pool:
        return not stated_pool[1] or regions == pool or report.has_every_bin()
    limit = report.limit()
    fills_limit = limit is not None and not limit[1] and 0 <= limit[0] - pool < GRANULE
    return report.has_every_bin() or (fills_limit and stated_in_use is not None)


def _regions(columns: dict[str, NDArray[Any]]) -> Regions | None:
    if not columns["ends_region"][-1]:
        return None
    address, size = columns["address"], columns["size"]
    has_gap = np.diff(address) != size[:-1].view(np.uint64)
    starts = np.flatnonzero(np.concatenate(([True], columns["ends_region"][:-1] | has_gap)))
    return Regions(address[starts], np.add.reduceat(size, starts))


def _add_holders(columns: dict[str, NDArray[Any]], batches: list[list[Any]]) -> tuple[str, ...]:
    """Debug builds name the op that holds each chunk."""
    if not any(holders for _, holders in batches):
        return ()
    count, first_row = len(columns["size"]), 0
    codes: dict[str, int] = {}
    columns["op_name"] = np.full(count, -1, np.int32)
    columns["action_count"], columns["step_id"] = np.zeros((2, count), np.uint64)
    for data, holders in batches:
        for index, (op_name, action_count, step_id) in holders.items():
            row = first_row + index
            columns["action_count"][row], columns["step_id"][row] = action_count, step_id
            if columns["in_use"][row] and op_name not in ("", "UNKNOWN"):
                columns["op_name"][row] = codes.setdefault(op_name, len(codes))
        first_row += len(data) // CHUNK_ROW_BYTES
    return tuple(codes)
