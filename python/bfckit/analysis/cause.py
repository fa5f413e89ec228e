"""Why a request failed, and by how much."""

from enum import Enum, auto

from bfckit.model.failure import Failure

FULL_PERCENT = 95


class Cause(Enum):
    REQUEST_EXCEEDS_LIMIT = auto()
    GROWTH_REFUSED = auto()
    POOL_FULL = auto()
    PADDING = auto()
    FRAGMENTATION = auto()
    UNKNOWN = auto()


def find_cause(failure: Failure) -> Cause:
    """Return the first cause that the known figures prove. Padding that is not known counts as none."""
    request, limit, pool = failure.requested_bytes, failure.limit_bytes, failure.pool_bytes
    if request is None or limit is None:
        return Cause.UNKNOWN
    if request > limit:
        return Cause.REQUEST_EXCEEDS_LIMIT
    if pool is not None and limit - pool >= request:
        return Cause.GROWTH_REFUSED
    if failure.in_use_bytes is None:
        return Cause.UNKNOWN
    needed = failure.in_use_bytes + request
    if 100 * (needed - (failure.padding_bytes or 0)) > FULL_PERCENT * limit:
        return Cause.POOL_FULL
    if needed > limit:
        return Cause.PADDING
    # Without the pool's size, a pool in pieces looks just like one that could not grow.
    return Cause.UNKNOWN if pool is None else Cause.FRAGMENTATION


def needed_bytes(failure: Failure) -> int:
    """Return the least that the job wanted at this moment. What is not known counts as nothing."""
    return (failure.in_use_bytes or 0) + (failure.requested_bytes or 0)


def is_over_limit(failure: Failure) -> bool:
    return failure.limit_bytes is not None and needed_bytes(failure) > failure.limit_bytes


def measure_miss(failure: Failure) -> tuple[int | None, set[str]]:
    """Return by how much the request missed, and the names of the figures that this rests on."""
    request, limit, hole = failure.requested_bytes, failure.limit_bytes, failure.largest_free_bytes
    if request is None:
        return None, set()
    if limit is not None and request > limit:
        return request - limit, {"requested_bytes", "limit_bytes"}
    if limit is not None and is_over_limit(failure):
        return needed_bytes(failure) - limit, {"requested_bytes", "limit_bytes", "in_use_bytes"}
    if hole is not None and request > hole:
        return request - hole, {"requested_bytes", "largest_free_bytes"}
    return None, set()
