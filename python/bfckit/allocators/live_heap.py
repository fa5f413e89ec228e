"""A snapshot of a live allocator as a `Heap`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bfckit._core.annotation import op_names
from bfckit._core.snapshot import Snapshot
from bfckit.allocators.numpy_blocks import outside_the_pool
from bfckit.model.heap import Heap, History, Regions
from bfckit.model.labels import Labels


@outside_the_pool
def heap_from(snapshot: Snapshot, allocator_name: str, limit_bytes: int) -> Heap:
    columns = snapshot.columns()
    totals = snapshot.totals

    def signed(name: str) -> NDArray[np.int64]:
        return np.frombuffer(columns[name], np.int64)

    def unsigned(name: str) -> NDArray[np.uint64]:
        return np.frombuffer(columns[name], np.uint64)

    has_history = "name_code" in columns
    return Heap(
        address=unsigned("address"),
        size=signed("size"),
        in_use=signed("requested_size") > 0,
        requested_size=signed("requested_size"),
        op_name=op_labels(signed("name_code")) if has_history else None,
        step_id=unsigned("step_id") if has_history else None,
        action_count=unsigned("action_count") if has_history else None,
        freed_at_count=unsigned("freed_at_count") if "freed_at_count" in columns else None,
        allocator_name=allocator_name,
        limit_bytes=limit_bytes,
        regions=Regions(unsigned("region_address"), signed("region_size")),
        central_gap_address=snapshot.central_gap_address,
        allocation_count=totals["allocation_count"],
        peak_bytes=totals["peak_bytes"],
        largest_allocation_bytes=totals["largest_allocation_bytes"],
        history=History(unsigned("history_action_count"), signed("history_in_use_bytes"))
        if has_history
        else None,
    )


def op_labels(name_codes: NDArray[np.signedinteger[Any]]) -> Labels:
    """Keep only the names in use here, out of all that the process has used."""
    used = np.unique(name_codes[name_codes >= 0])
    codes = np.where(name_codes < 0, -1, np.searchsorted(used, name_codes))
    return Labels(codes.astype(np.int32), tuple(op_names[code] for code in used))
