import numpy as np
import pytest

from bfckit.analysis.cause import Cause, find_cause
from bfckit.model.heap import Heap


def heap_of(used, requested, free, limit):
    return Heap(
        address=np.array([256, 256 + used], dtype=np.uint64),
        size=np.array([used, free]),
        in_use=np.array([True, False]),
        requested_size=None if requested is None else np.array([requested, 0]),
        limit_bytes=limit,
    )


@pytest.mark.parametrize(
    ("used", "requested", "free", "limit", "request_bytes", "cause"),
    [
        (100, 100, 100, 1000, 1001, Cause.REQUEST_EXCEEDS_LIMIT),
        (100, 100, 100, 1000, 1000, Cause.POOL_FULL),
        (100, 100, 100, 1000, 800, Cause.GROWTH_REFUSED),
        (100, 100, 100, 1000, 801, Cause.FRAGMENTATION),
        (900, 900, 100, 1000, 51, Cause.POOL_FULL),
        (900, 900, 100, 1000, 50, Cause.FRAGMENTATION),
        (900, 500, 100, 1000, 101, Cause.PADDING),
        (900, 500, 100, 1000, 100, Cause.FRAGMENTATION),
        (900, None, 100, 1000, 101, Cause.POOL_FULL),
        (900, 900, 100, None, 101, Cause.UNKNOWN),
        (900, 900, 100, 1000, None, Cause.UNKNOWN),
    ],
)
def test_each_side_of_each_rule(used, requested, free, limit, request_bytes, cause):
    assert find_cause(heap_of(used, requested, free, limit), request_bytes) is cause
