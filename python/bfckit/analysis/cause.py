"""Why a request failed."""

from enum import Enum, auto

from bfckit.model.heap import Heap

FULL_PERCENT = 95


class Cause(Enum):
    REQUEST_EXCEEDS_LIMIT = auto()
    GROWTH_REFUSED = auto()
    POOL_FULL = auto()
    PADDING = auto()
    FRAGMENTATION = auto()
    UNKNOWN = auto()


def find_cause(heap: Heap, requested_bytes: int | None) -> Cause:
    """Return the first cause that holds. Padding that is not known counts as none."""
    limit = heap.limit_bytes
    if requested_bytes is None or limit is None:
        return Cause.UNKNOWN
    if requested_bytes > limit:
        return Cause.REQUEST_EXCEEDS_LIMIT
    if limit - heap.pool_bytes >= requested_bytes:
        return Cause.GROWTH_REFUSED
    needed = heap.in_use_bytes + requested_bytes
    if 100 * (needed - (heap.padding_bytes or 0)) > FULL_PERCENT * limit:
        return Cause.POOL_FULL
    return Cause.PADDING if needed > limit else Cause.FRAGMENTATION
