"""The expected figures of each kind of file, from TensorFlow's own message classes."""

from collections.abc import Iterator
from typing import Any

Figures = dict[str, int | str]


def of_dump(dump: Any) -> Figures:
    used = [chunk for chunk in dump.chunk if chunk.in_use]
    return {
        "allocator_name": dump.allocator_name,
        "in_use_bytes": dump.stats.bytes_in_use,
        "padding_bytes": sum(chunk.size - chunk.requested_size for chunk in used),
        "pool_bytes": sum(chunk.size for chunk in dump.chunk),
        "largest_free_bytes": max((chunk.size for chunk in dump.chunk if not chunk.in_use), default=0),
        "chunk_count": len(dump.chunk),
    }


def of_run_metadata(metadata: Any) -> Figures:
    nodes = [node for device in metadata.step_stats.dev_stats for node in device.node_stats]
    uses = [use for node in nodes for use in node.memory]
    return {
        "node_count": len(nodes),
        "total_bytes": sum(use.total_bytes for use in uses),
        "allocation_record_count": sum(len(use.allocation_records) for use in uses),
    }


def of_profile(space: Any) -> Figures:
    allocations = list(_event_stats(space, "MemoryAllocation"))
    frees = list(_event_stats(space, "MemoryDeallocation"))
    events = allocations + frees
    (name,) = {stats["allocator_name"] for stats in events}
    (limit,) = {
        stats["bytes_reserved"] + stats["bytes_allocated"] + stats["bytes_available"] for stats in events
    }
    return {
        "allocator_name": name,
        "limit_bytes": limit,
        "allocation_count": len(allocations),
        "deallocation_count": len(frees),
        "peak_bytes": max(stats["bytes_allocated"] for stats in events),
    }


def _event_stats(space: Any, event_name: str) -> Iterator[dict[str, Any]]:
    for plane in space.planes:
        for line in plane.lines:
            for event in line.events:
                if plane.event_metadata[event.metadata_id].name == event_name:
                    yield {plane.stat_metadata[s.metadata_id].name: _value(plane, s) for s in event.stats}


def _value(plane: Any, stat: Any) -> Any:
    kind = stat.WhichOneof("value")
    if kind == "ref_value":
        return plane.stat_metadata[stat.ref_value].name
    return getattr(stat, kind) if kind else None
