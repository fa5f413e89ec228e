"""The allocation records of a `RunMetadata` as one trace for each allocator."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bfckit._core.errors import InputError
from bfckit._generated.memory_v1 import RunMetadata
from bfckit.model.labels import Labels
from bfckit.model.trace import Trace
from bfckit.readers import limits
from bfckit.sizes import MAX_SIZE

_PS_PER_MICROSECOND = 10**6


def traces_from_run_metadata(data: bytes) -> list[Trace]:
    """Return the traces, the allocator with the most events first."""
    try:
        metadata: Any = RunMetadata.parse_from(data).to_protobuf()
    except InputError:
        raise InputError(f"is a RunMetadata that is cut short at byte {len(data):,}, or damaged") from None
    logs: dict[tuple[str, str], _Records] = defaultdict(_Records)
    for device in metadata.step_stats.dev_stats:
        task = device.device.partition("/device:")[0]
        for node in device.node_stats:
            for use in node.memory:
                if use.allocation_records:
                    logs[task, use.allocator_name].add(node, use)
        limits.check(len(logs), limits.MOST_ALLOCATORS, "allocators")
        limits.check(sum(len(log.micros) for log in logs.values()), limits.MOST_ROWS, "memory events")
    if not logs:
        raise InputError(
            "is a RunMetadata with no allocation records; run the step with "
            "options=tf.compat.v1.RunOptions(trace_level=tf.compat.v1.RunOptions.FULL_TRACE)"
        )
    names = [name for _, name in logs]
    traces = [
        log.trace(name if names.count(name) == 1 else f"{name} {task}") for (task, name), log in logs.items()
    ]
    return sorted(traces, key=lambda trace: -len(trace))


@dataclass
class _Records:
    """One allocator's records, op by op."""

    micros: list[int] = field(default_factory=list)
    change: list[int] = field(default_factory=list)
    origin: list[int] = field(default_factory=list)
    op: list[int] = field(default_factory=list)
    op_codes: dict[str, int] = field(default_factory=dict)
    totals: list[tuple[int, int]] = field(default_factory=list)
    """When an op ended, and the allocator's bytes in use then."""

    def add(self, node: Any, use: Any) -> None:
        # A record has no address, but a free is listed under the op that made the allocation.
        live: dict[int, deque[int]] = defaultdict(deque)
        op, latest = self.op_codes.setdefault(node.node_name, len(self.op_codes)), -(1 << 63)
        for record in use.allocation_records:
            size = record.alloc_bytes
            if size > 0:
                live[size].append(len(self.change))
            elif not live[-size]:
                continue
            latest = max(latest, record.alloc_micros)  # the clock can be set back
            self.origin.append(-1 if size > 0 else live[-size].popleft())
            self.micros.append(latest)
            self.change.append(size)
            self.op.append(op)
        if use.allocator_bytes_in_use > 0:
            self.totals.append((node.all_start_micros + node.op_end_rel_micros, use.allocator_bytes_in_use))

    def trace(self, allocator_name: str) -> Trace:
        span = max(self.micros, default=0) - min(self.micros, default=0)
        is_huge = sum(map(abs, self.change)) + max((total for _, total in self.totals), default=0) > MAX_SIZE
        if is_huge or span * _PS_PER_MICROSECOND >= 1 << 63:
            raise InputError("is damaged: an allocation record has an impossible size or time")
        order = np.array(self.micros, np.int64).argsort(kind="stable")
        micros, change, origin, op = (
            np.array(column, np.int64)[order] for column in (self.micros, self.change, self.origin, self.op)
        )
        recorded = np.cumsum(change)
        return Trace(
            size=np.maximum(change, 0),
            origin=np.where(origin < 0, -1, order.argsort()[origin]),
            allocated_size=np.abs(change),
            in_use_bytes=recorded + self._held_before(micros, recorded) if self.totals else None,
            time_ps=(micros - micros[:1]) * _PS_PER_MICROSECOND,
            op_name=Labels(op.astype(np.int32), tuple(self.op_codes)),
            step_id=np.ones(len(change), np.int64),
            allocator_name=allocator_name or None,
        )

    def _held_before(self, micros: Any, recorded: Any) -> int:
        """Return what the allocator's totals exceed the records by. Other threads blur some of them."""
        ends, totals = (np.array(column, np.float64) for column in zip(*self.totals, strict=True))
        excess = totals - np.append(0, recorded)[micros.searchsorted(ends, side="right")]
        return max(0, int(np.sort(excess)[len(excess) // 2]))
