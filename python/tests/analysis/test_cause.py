import pytest

from bfckit.analysis.cause import Cause, find_cause, measure_miss
from bfckit.model.failure import Failure


@pytest.mark.parametrize(
    ("in_use", "padding", "pool", "limit", "request_bytes", "cause", "miss"),
    [
        (100, 0, 200, 1000, 1001, Cause.REQUEST_EXCEEDS_LIMIT, 1),
        (100, 0, 200, 1000, 1000, Cause.POOL_FULL, 100),
        (100, 0, 200, 1000, 800, Cause.GROWTH_REFUSED, 760),
        (100, 0, 200, 1000, 801, Cause.FRAGMENTATION, 761),
        (900, 0, 1000, 1000, 51, Cause.POOL_FULL, 11),
        (900, 0, 1000, 1000, 50, Cause.FRAGMENTATION, 10),
        (900, 400, 1000, 1000, 101, Cause.PADDING, 1),
        (900, 400, 1000, 1000, 100, Cause.FRAGMENTATION, 60),
        (900, None, 1000, 1000, 101, Cause.POOL_FULL, 1),
        (900, 0, 1000, None, 101, Cause.UNKNOWN, 61),
        (900, 0, 1000, 1000, None, Cause.UNKNOWN, None),
        (None, None, None, 1000, 1001, Cause.REQUEST_EXCEEDS_LIMIT, 1),
        (None, None, 200, 1000, 500, Cause.GROWTH_REFUSED, 460),
        (None, None, 1000, 1000, 500, Cause.UNKNOWN, 460),
        (900, None, None, 1000, 200, Cause.POOL_FULL, 100),
        (100, None, None, 1000, 200, Cause.UNKNOWN, 160),
    ],
)
def test_each_side_of_each_rule(in_use, padding, pool, limit, request_bytes, cause, miss):
    failure = Failure(
        in_use_bytes=in_use,
        padding_bytes=padding,
        pool_bytes=pool,
        limit_bytes=limit,
        requested_bytes=request_bytes,
        largest_free_bytes=40,
    )
    assert (find_cause(failure), measure_miss(failure)[0]) == (cause, miss)
