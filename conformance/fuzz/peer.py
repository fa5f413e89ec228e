"""A dump or a profile in one plain form, once as a scanner reads it and once as the protobuf runtime does."""

import math
from typing import Any

from bfckit._core.dump_scanner import scan_dump
from bfckit._core.profile_scanner import NUMBER_STATS, TEXT_STATS, scan_profile
from bfckit._generated.memory_v1 import MemoryDump
from bfckit._generated.profile_v1 import XSpace

EVENT_NAMES = ("MemoryAllocation", "MemoryDeallocation")
_CHUNK_NUMBERS = ("address", "size", "in_use", "freed_at_count", "action_count", "step_id")
_MOST_ROWS = 10**6


def dump_by_protobuf(data: bytes) -> dict[str, Any]:
    dump: Any = MemoryDump.parse_from(data).to_protobuf()
    gaps = [row for row, chunk in enumerate(dump.chunk) if chunk.bin == -1 and not chunk.in_use]
    stats = dump.stats
    figures = [stats.num_allocs, stats.bytes_in_use, stats.peak_bytes_in_use, stats.largest_alloc_size]
    return {name: [getattr(chunk, name) for chunk in dump.chunk] for name in (*_CHUNK_NUMBERS, "op_name")} | {
        "requested_size": [chunk.requested_size * chunk.in_use for chunk in dump.chunk],
        "gap_row": gaps[0] if len(gaps) == 1 else -1,
        "allocator_name": dump.allocator_name,
        "snap_shots": [shot.size for shot in dump.snap_shot],
        "summaries": [
            [s.total_bytes_in_use, s.total_bytes_in_bin, s.total_chunks_in_use, s.total_chunks_in_bin]
            for s in dump.bin_summary
        ],
        "stats": figures if dump.HasField("stats") else None,
    }


def dump_by_scanner(data: bytes) -> dict[str, Any]:
    dump = scan_dump(data, _MOST_ROWS)
    chunks = {name: column.tolist() for name, column in dump["chunks"].items()}
    count, names = len(chunks["size"]), (*dump["op_names"], "")
    return {name: chunks.get(name, [0] * count) for name in (*_CHUNK_NUMBERS, "requested_size")} | {
        "op_name": [names[code] for code in chunks.get("op_name", [-1] * count)],
        "gap_row": dump["gap_row"],
        "allocator_name": dump["allocator_name"],
        "snap_shots": dump["snap_shots"][:, 1].tolist(),
        "summaries": dump["summaries"][:, 1:].tolist(),
        "stats": dump["stats"],
    }


def profile_by_protobuf(data: bytes) -> list[list[Any]]:
    space: Any = XSpace.parse_from(data).to_protobuf()
    rows = []
    for plane in space.planes:
        names = {key % 2**64: entry.name for key, entry in plane.stat_metadata.items()}
        kinds = {key: entry.name for key, entry in plane.event_metadata.items()}
        rows += [
            [line.timestamp_ns, event.offset_ps, kind == "MemoryAllocation", *_stats(event, names)]
            for line in plane.lines
            for event in line.events
            if (kind := kinds.get(event.metadata_id)) in EVENT_NAMES
        ]
    return rows


def _stats(event: Any, names: dict[int, str]) -> list[Any]:
    stats: dict[str | None, Any] = dict.fromkeys((*NUMBER_STATS, *TEXT_STATS, "fragmentation"), (None, None))
    for stat in event.stats:
        kind = stat.WhichOneof("value")
        stats[names.get(stat.metadata_id % 2**64)] = kind, kind and getattr(stat, kind)
    kind, real = stats["fragmentation"]
    return [
        *(_as_number(*stats[name]) for name in NUMBER_STATS),
        *(_as_text(names, *stats[name]) for name in TEXT_STATS),
        str(float(real) if kind in ("double_value", "int64_value", "uint64_value") else math.nan),
    ]


def _as_number(kind: str | None, value: Any) -> int | None:
    if kind in ("int64_value", "uint64_value"):
        return int((value + 2**63) % 2**64 - 2**63)
    return int(value) if kind == "double_value" and abs(value) < 9e18 and value.is_integer() else None


def _as_text(names: dict[int, str], kind: str | None, value: Any) -> str | None:
    return names.get(value) if kind == "ref_value" else None if kind in (None, "bytes_value") else str(value)


def profile_by_scanner(data: bytes) -> list[list[Any]]:
    scanned = scan_profile(data, _MOST_ROWS)
    columns = {name: column.tolist() for name, column in scanned["columns"].items()}
    texts = (*scanned["texts"], None)
    return [
        [start_ns, columns["offset_ps"][row], columns["is_allocation"][row]]
        + [
            columns[name][row] if columns["recorded"][row] >> bit & 1 else None
            for bit, name in enumerate(NUMBER_STATS)
        ]
        + [texts[columns[name][row]] for name in TEXT_STATS]
        + [str(columns["fragmentation"][row])]
        for row, start_ns in enumerate(start for start, count in scanned["lines"] for _ in range(count))
    ]
