"""Every command on traces that lack some of their events."""

from dataclasses import replace

import numpy as np
import pytest

import bfckit
from bfckit.analysis.moments import Moments
from bfckit.model.labels import Labels

MIB = 1 << 20


def recorded(events, *, dropped=(), held=0):
    """An event is an address and a size in MiB, negative for a free. The totals count dropped ones."""
    address, change = np.array(events).T * MIB
    kept = np.setdiff1d(np.arange(len(events)), dropped)
    columns = bfckit.Trace(
        size=np.maximum(change, 0)[kept],
        origin=np.full(len(kept), -1),
        address=address[kept].astype(np.uint64),
        allocated_size=np.abs(change)[kept],
        in_use_bytes=(held * MIB + change.cumsum())[kept],
        op_name=Labels(kept.astype(np.int32), tuple(f"op{event}" for event in range(len(events)))),
        limit_bytes=64 * MIB,
        allocator_name="bfc_cpu_allocator_for_gpu",
    )
    return bfckit.read_trace(columns.to_profile_bytes())


def loop(size=2, **options):
    return recorded([(64, size), (64, -size)] * 6 + [(64, 8)], **options)


FREES = range(1, 12, 2)


@pytest.mark.parametrize("held", [0, 2])
def test_a_replay_frees_a_chunk_once_its_address_is_taken_again(held):
    result = bfckit.replay(loop(dropped=FREES, held=held))
    assert result.report.replay.peak_bytes == (8 + held) * MIB
    assert result.report.replay.approximate
    assert len(result.addresses) == np.count_nonzero(result.addresses) == 7


def test_a_failure_is_at_the_traces_own_event():
    report = bfckit.replay(loop(dropped=FREES), limit=4 * MIB).report
    assert (report.replay.first_failure_event, report.incidents[0].op_name) == (6, "op12")


def test_a_failure_has_no_holder_that_it_must_have_replaced():
    trace = recorded([(60, 1), (61, 1), (62, 1), (61, -1), (62, -1), (62, 30)], dropped=[4])
    (heap,) = bfckit.replay(trace, limit=8 * MIB, allow_growth=False).heaps
    assert [heap.op_name[row] for row in range(heap.chunk_count)] == ["op0", None]


def test_the_heap_has_no_chunk_that_must_be_gone():
    heap = Moments(loop(dropped=FREES)).heap_at(3)
    assert [heap.op_name[row] for row in np.flatnonzero(heap.in_use)] == ["op6"]


def test_fit_does_not_pile_up_chunks_whose_free_is_missing():
    assert bfckit.fit(loop(dropped=FREES)).report.fit.floor_bytes == 8 * MIB
    whole, lacking = ({size: loop(size, dropped=each, held=2) for size in (9, 18)} for each in ((), FREES))
    assert bfckit.fit(lacking).largest_batch == bfckit.fit(whole).largest_batch


def test_a_dropped_allocation_is_not_taken_for_memory_from_before_the_trace():
    trace = recorded([(64, 1), (64, -1), (80, 30), (80, -30)], dropped=[2], held=1)
    assert bfckit.replay(trace).report.replay.peak_bytes == 2 * MIB


def test_frees_of_no_size_are_passed_over():
    traces = {size: recorded([(60, 0), (64, size)], held=1) for size in (2, 4)}
    assert bfckit.fit(traces).largest_batch > 4


def test_diff_gives_the_allocators_own_total():
    trace = recorded([(64, 4), (64, -4), (80, 6)], dropped=[1])
    assert bfckit.diff(replace(trace, allocator_name=None), trace).report.diff.after.in_use_bytes == 6 * MIB


def test_no_limit_fits_that_is_below_the_recorded_totals():
    trace = recorded([(64, 1), (80, 30), (66, 1), (80, -30)], dropped=[1])
    assert [bfckit.replay(trace, limit=limit * MIB).fits for limit in (31, 32)] == [False, True]
    assert "own totals are higher" in str(bfckit.replay(trace, limit=31 * MIB))
    assert bfckit.fit(trace).minimum_limit_bytes == 32 * MIB
