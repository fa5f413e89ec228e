import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bfckit._core.errors import InputError
from bfckit.model.trace import Trace


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(-3, 3) | st.integers(-(2**63), 2**63 - 1)))
def test_each_free_is_linked_to_its_allocation(ids):
    live, origins = {}, []
    for row, key in enumerate(ids):
        origins.append(live.pop(key, -1))
        if origins[-1] < 0:
            live[key] = row
    sizes = [100 if origin < 0 else 0 for origin in origins]
    trace = Trace.from_arrays(ids, sizes)
    assert (trace.origin.tolist(), trace.size.tolist()) == (origins, sizes)
    assert (len(trace), trace.deallocation_count) == (len(ids), sizes.count(0))


def test_arrays_may_be_strided_and_are_copied():
    table = np.array([[2**64 - 1, 64], [2**64 - 1, 0]], np.uint64)
    trace = Trace.from_arrays(table[:, 0], table[:, 1])
    table[:] = 0
    assert (trace.size.tolist(), trace.origin.tolist()) == ([64, 0], [-1, 0])
    assert (trace.size.dtype, trace.address) == (np.int64, None)


@pytest.mark.parametrize(
    ("ids", "sizes", "complaint"),
    [
        ([7, 7, 7], [8, 0, 0], "event 2 frees id 7, which event 1 already freed"),
        ([7, 8], [8, 0], "event 1 frees id 8, which was never allocated"),
        ([7, 7], [8, 8], "event 1 allocates id 7, which is still live from event 0"),
        ([7, 8], [8, -1], "event 1 has size -1"),
        ([7], [2**63], f"event 0 has size {2**63}"),
        ([7], [2**70], "sizes must be whole numbers"),
        ([7], [1.5], "sizes must be whole numbers"),
        (["a"], [8], "ids must be whole numbers"),
        ([7, 8], [8], "2 ids but 1 sizes"),
        ([[7]], [[8]], "flat sequence"),
        ([7, [8]], [8, 8], "flat sequence"),
    ],
)
def test_bad_arrays_are_refused(ids, sizes, complaint):
    with pytest.raises(InputError, match=complaint):
        Trace.from_arrays(ids, sizes)
