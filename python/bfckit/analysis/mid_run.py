"""The memory that was already in use when a trace began."""

import numpy as np
from numpy.typing import NDArray

from bfckit.model.trace import Trace

PIECE_BYTES = 1 << 20
MAX_PIECES = 1 << 16


def initial_bytes(trace: Trace) -> int:
    """Return the bytes in use before the first event; 0 if the trace does not say."""
    if trace.in_use_bytes is None or trace.allocated_size is None or len(trace) == 0:
        return 0
    change = int(trace.allocated_size[0])
    return max(0, int(trace.in_use_bytes[0]) - (change if trace.size[0] else -change))


def earlier_peak_bytes(trace: Trace) -> int | None:
    """Return the most that is known to have been in use before the first event, if anything was."""
    peak = initial_bytes(trace)
    lifetime, in_use = trace.lifetime_peak_bytes, trace.in_use_bytes
    if lifetime is not None and in_use is not None and len(trace) and lifetime[0] > in_use[0]:
        peak = max(peak, int(lifetime[0]))
    return peak or None


def with_prelude(trace: Trace) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the trace's `size` and `origin`, after requests that take up the memory already in use.

    The chunks that the trace goes on to free are known one by one. The rest stays to the end, and is taken
    in pieces of a power of two, which fill the growing regions of a pool without padding.
    """
    in_use = initial_bytes(trace)
    if in_use == 0 or trace.allocated_size is None:
        return trace.size, trace.origin
    unseen = np.flatnonzero((trace.size == 0) & (trace.origin < 0))
    # Any more than was in use must be chunks whose allocation was dropped.
    unseen = unseen[trace.allocated_size[unseen] > 0]
    unseen = unseen[trace.allocated_size[unseen].cumsum(dtype=np.float64) <= in_use]
    freed_later = trace.allocated_size[unseen]
    lasting = max(0, in_use - int(freed_later.sum()))
    piece = max(PIECE_BYTES, 1 << (lasting // MAX_PIECES).bit_length())
    pieces = np.diff(np.append(np.arange(0, lasting, piece), lasting))
    prelude = np.concatenate([pieces, freed_later])

    origin = np.where(trace.origin < 0, -1, trace.origin + len(prelude))
    origin[unseen] = len(pieces) + np.arange(len(unseen))
    return np.concatenate([prelude, trace.size]), np.concatenate([np.full(len(prelude), -1), origin])
