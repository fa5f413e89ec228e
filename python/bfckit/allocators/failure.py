"""The error of a failed request."""

import weakref
from typing import TYPE_CHECKING

from bfckit._core.pool_owner import PoolOwner
from bfckit._core.snapshot import Snapshot
from bfckit.errors import OutOfMemoryError

if TYPE_CHECKING:
    from bfckit.model.heap import Heap


def error_for(allocator: PoolOwner, requested_bytes: int, snapshot: Snapshot) -> OutOfMemoryError:
    """Make a new error. One that was raised is never kept, since it holds its callers' memory."""
    name, limit_bytes, totals = allocator.name, allocator.memory_limit, snapshot.totals
    still_there = weakref.ref(allocator)

    def load_heap() -> "Heap | None":
        from bfckit.allocators.live_heap import heap_from

        if (owner := still_there()) is not None:
            owner._complete(snapshot)
        return heap_from(snapshot, name, limit_bytes) if snapshot.has_chunks else None

    return OutOfMemoryError(
        name,
        requested_bytes,
        limit_bytes,
        totals["pool_bytes"],
        totals["in_use_bytes"],
        totals["largest_free_bytes"],
        load_heap,
    )
