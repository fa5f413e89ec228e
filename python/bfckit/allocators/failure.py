"""What a `BFCAllocator` remembers of its latest failure."""

import weakref
from typing import TYPE_CHECKING

from bfckit._core.pool_owner import PoolOwner
from bfckit.errors import OutOfMemoryError

if TYPE_CHECKING:
    from bfckit._core.snapshot import Totals
    from bfckit.model.heap import Heap


class Failure:
    """Makes a new error each time, since a raised one keeps its callers' memory alive."""

    def __init__(self, allocator: PoolOwner, serial: int, requested_bytes: int, totals: "Totals") -> None:
        self.serial = serial
        self._allocator = weakref.ref(allocator)
        self._name = allocator.name
        self._limit_bytes = allocator.memory_limit
        self._requested_bytes = requested_bytes
        self._totals = totals
        self._snapshot = allocator._failure_snapshot(serial, False)

    def error(self) -> OutOfMemoryError:
        totals = self._totals
        return OutOfMemoryError(
            self._name,
            self._requested_bytes,
            self._limit_bytes,
            totals["pool_bytes"],
            totals["in_use_bytes"],
            totals["largest_free_bytes"],
            self._heap,
        )

    def _heap(self) -> "Heap | None":
        from bfckit.allocators.live_heap import heap_from

        if self._snapshot is None and (allocator := self._allocator()) is not None:
            self._snapshot = allocator._failure_snapshot(self.serial, True)
        return None if self._snapshot is None else heap_from(self._snapshot, self._name, self._limit_bytes)
