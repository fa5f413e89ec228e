"""The events of a recorder as a `Trace`."""

import numpy as np

from bfckit._core.event_order import link_frees
from bfckit._core.recording_allocator import EVENT_FIELDS
from bfckit.allocators.live_heap import op_labels
from bfckit.allocators.numpy_blocks import outside_the_pool
from bfckit.model.trace import Trace


@outside_the_pool
def trace_from(packed: bytes, allocator_name: str, limit_bytes: int | None) -> Trace:
    events = np.frombuffer(packed, EVENT_FIELDS)
    address, requested_size, allocated_size, step_id = (
        events[name].copy() for name in ("address", "requested_size", "allocated_size", "step_id")
    )
    is_allocation = events["is_free"] == 0
    size = requested_size * is_allocation
    in_use_bytes = np.cumsum(np.where(is_allocation, allocated_size, -allocated_size))
    # Threads read the clock before they take their turn, and the clock itself can be set back.
    time_ns = np.maximum.accumulate(events["time_ns"])
    op_name = op_labels(events["name_code"])
    return Trace(
        size=size,
        origin=link_frees(address, size)[0],
        address=address,
        requested_size=requested_size,
        allocated_size=allocated_size,
        in_use_bytes=in_use_bytes,
        lifetime_peak_bytes=np.maximum.accumulate(in_use_bytes),
        time_ps=(time_ns - time_ns[:1]) * 1000,
        op_name=op_name if op_name.names else None,
        step_id=step_id if step_id.any() else None,
        allocator_name=allocator_name,
        limit_bytes=limit_bytes,
    )
