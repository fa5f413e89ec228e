"""A trace's running totals, and the places where they show that events are missing."""

import numpy as np
from numpy.typing import NDArray

from bfckit._core.errors import InputError
from bfckit.model.trace import Trace
from bfckit.sizes import MAX_SIZE, format_size


def rounded(requests: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return the requests as a BFC allocator rounds them."""
    return (requests + 255) & ~255


def chunk_sizes(trace: Trace) -> NDArray[np.int64]:
    """Return the bytes that each event takes or frees: the chunk's, or else the request's."""
    if trace.allocated_size is not None:
        return trace.allocated_size
    return np.where(trace.origin < 0, trace.size, trace.size[trace.origin])


def bytes_in_use(trace: Trace) -> NDArray[np.int64]:
    """Return the bytes in use after each event."""
    if trace.in_use_bytes is not None:
        return trace.in_use_bytes
    change = _signed(trace, chunk_sizes(trace))
    change[(trace.size == 0) & (trace.origin < 0)] = 0
    if np.cumsum(change, dtype=np.float64).max(initial=0) > MAX_SIZE:
        raise InputError(f"the trace has more than {format_size(MAX_SIZE)} in use, which is the limit")
    return np.cumsum(change)


def padding_in_use(trace: Trace) -> NDArray[np.int64] | None:
    """Return the padding after each event, in the chunks that the trace takes or frees."""
    if trace.allocated_size is None or trace.requested_size is None:
        return None
    padding = trace.allocated_size - trace.requested_size
    total: NDArray[np.int64] = np.cumsum(_signed(trace, padding))
    total += padding[(trace.size == 0) & (trace.origin < 0)].sum()
    return np.maximum(total, 0, out=total)


def find_gaps(trace: Trace) -> NDArray[np.intp]:
    """Return the events whose total does not follow from the one before."""
    if trace.in_use_bytes is None or trace.allocated_size is None:
        return np.empty(0, np.intp)
    return np.flatnonzero(np.diff(trace.in_use_bytes) != _signed(trace, trace.allocated_size)[1:]) + 1


def dropped_frees(trace: Trace) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the allocations whose free is missing, and for each the one that takes its address again."""
    if trace.address is None or not len(find_gaps(trace)):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    order = trace.address.argsort(kind="stable")
    first, then = order[:-1], order[1:]
    again = (trace.address[first] == trace.address[then]) & (trace.size[first] > 0) & (trace.size[then] > 0)
    return first[again], then[again]


def ends_of(origin: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return the row at which each request is freed, or the number of rows if it never is."""
    frees = np.flatnonzero(origin >= 0)
    ends = np.full(len(origin), len(origin), np.int64)
    ends[origin[frees]] = frees
    return ends


def _signed(trace: Trace, amounts: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.where(trace.size > 0, amounts, -amounts)
