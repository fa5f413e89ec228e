"""A trace as the page's script takes it: every chunk with its lifetime, so any moment can be drawn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.moments import Moments
from bfckit.model.heap import Regions
from bfckit.reporters.html.columns import pack, pack_labels, pack_steps
from bfckit.reporters.html.heap import regions_data
from bfckit.reporters.html.panels import Panel

MOST_RANGES = 32


def trace_panels(
    moments: Moments,
    title: str = "Memory over time",
    *,
    limit_bytes: int | None = None,
    failure_event: int | None = None,
) -> list[Panel]:
    trace = moments.trace
    if len(trace) == 0:
        return []
    # A free without an origin is all that is known of a chunk from before the trace.
    rows = np.flatnonzero((trace.size > 0) | ((trace.origin < 0) & (moments.chunk_sizes > 0)))
    if trace.address is not None:
        rows = rows[trace.address[rows].argsort(kind="stable")]
    is_seen = trace.size[rows] > 0
    start, end = rows * is_seen, np.where(is_seen, moments.ends[rows], rows)
    size = moments.chunk_sizes[rows]
    requested = None if moments.padding_bytes is None else trace.requested_size
    data: dict[str, Any] = {
        "events": len(trace),
        "peakEvent": moments.peak_event,
        "failureEvent": failure_event,
        "limit": limit_bytes or trace.limit_bytes,
        "microseconds": pack_steps(
            None if trace.time_ps is None else (trace.time_ps - trace.time_ps[0]) // 10**6
        ),
        "unlisted": pack_steps(moments.in_use_bytes - _live_bytes(start, end, size, len(trace))),
        "count": len(rows),
        "start": pack(start),
        "lifetime": pack(np.where(end == len(trace), 0, end - start + 1)),
        "size": pack(size),
        "padding": pack(None if requested is None else (size - requested[rows]).clip(0, size)),
        "op": pack_labels(trace.op_name, rows),
        "shape": pack_labels(trace.shape, rows),
        "type": pack_labels(trace.data_type, rows),
    }
    if trace.address is not None and len(rows):
        address = trace.address[rows]
        regions = _exact_regions(moments, address, size)
        data["isExact"] = regions is not None
        regions = regions or _ranges(address, size)
        data["address"] = pack_steps(address)
        data["regions"] = regions_data(
            regions.address, first=address.searchsorted(regions.address), size=regions.size
        )
    return [Panel("trace", title, {"data": data})]


def _live_bytes(
    start: NDArray[np.intp], end: NDArray[np.int64], size: NDArray[np.int64], length: int
) -> NDArray[np.int64]:
    """The script adds up the same, so the page needs only what the allocator's own total has beyond it."""
    change = np.zeros(length + 1, np.int64)
    np.add.at(change, start, size)
    np.subtract.at(change, end, size)
    return change[:length].cumsum()


def _exact_regions(moments: Moments, address: NDArray[np.uint64], size: NDArray[np.int64]) -> Regions | None:
    """Return the recorded pool's regions, if a replay reproduces it and it never gave one back."""
    last = len(moments.trace) - 1
    if moments.trace.allocated_size is None or not moments.is_heap_exact(last):
        return None
    regions = moments.heap_at(last).regions
    if regions is None or len(regions.size) == 0:
        return None
    order = regions.address.argsort()
    base, extent = regions.address[order], regions.size[order]
    home = base.searchsorted(address, side="right") - 1
    is_inside = (home >= 0) & ((address - base[home]).astype(np.int64) + size <= extent[home])
    return Regions(base, extent) if is_inside.all() else None


def _ranges(address: NDArray[np.uint64], size: NDArray[np.int64]) -> Regions:
    """Return the ranges that hold all the chunks, without the wide stretches that nothing touched."""
    reach = np.maximum.accumulate(address + size.astype(np.uint64))
    gap = np.where(address[1:] > reach[:-1], address[1:] - reach[:-1], np.uint64(0))
    touched = int(reach[-1]) - int(address[0]) - int(gap.sum())
    wide = np.flatnonzero(gap > np.uint64(touched // 8))
    breaks = np.sort(wide[gap[wide].argsort()[1 - MOST_RANGES :]])
    base = address[np.append(0, breaks + 1)]
    return Regions(base, (reach[np.append(breaks, -1)] - base).astype(np.int64))
