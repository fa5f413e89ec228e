"""The driver and the benchmarks that use it, against the wheel's own allocator."""

import numpy as np
import pytest
import tensorflow as tf

import bfckit
from conformance import CORPUS
from conformance.benchmarks import passes
from conformance.benchmarks.cases import churn, dumps, threads, tracking
from conformance.benchmarks.rounds import MismatchError
from conformance.oracle import TensorFlowAllocator, compiler
from conformance.oracle.allocator import TensorFlowTracker

pytestmark = pytest.mark.skipif(
    not tf.__version__.startswith(compiler.RELEASES), reason="the driver is for TensorFlow 2.21 and 2.22"
)

MIB = 1 << 20


def oracle(limit):
    return TensorFlowAllocator(memory_limit=limit, allow_growth=True, base_address=64 * MIB, gap=2 * MIB)


def test_requests_are_rounded_holes_reused_and_regions_kept_apart():
    size = np.array([1, 300, 0, 0, 200, 3 * MIB])
    origin = np.array([-1, -1, 0, -1, -1, -1])
    expected = [64 * MIB, 64 * MIB + 256, 0, 0, 64 * MIB, 68 * MIB]
    assert oracle(16 * MIB).replay(size, origin).tolist() == expected


def test_a_refused_request_raises():
    with pytest.raises(MemoryError, match="at event 1"):
        oracle(MIB).replay(np.array([MIB, 1]), np.array([-1, -1]))


def test_the_tracker_counts_whole_chunks():
    tracker = TensorFlowTracker(oracle(16 * MIB))
    tracker.replay(np.array([1, 300, 0, 200]), np.array([-1, -1, 1, -1]))
    assert tracker.figures() == (1024, 768, 512, 4)


def test_a_dump_has_each_chunk():
    allocator = oracle(2 * MIB)
    allocator.replay(np.array([1, 300, 0]), np.array([-1, -1, 0]))
    columns = dumps.protobuf_columns(bytes(allocator.dump()))
    assert columns["size"].tolist() == [256, 512, 2 * MIB - 768]
    assert columns["in_use"].tolist() == [False, True, False]


def real_trace(name):
    ((_, trace, limit),) = passes.training_traces([str(CORPUS / "tf2.22" / f"{name}.xplane.pb.xz")])
    return trace, limit


@pytest.mark.parametrize("name", ["from_start", "mid_run"])
@pytest.mark.parametrize("measure", [passes.time_beside_tensorflow, tracking.measure])
def test_bfckit_places_a_real_trace_as_tensorflow_does(measure, name):
    assert np.shape(measure(*real_trace(name), rounds=3)) == (2, 3)


def test_the_benchmark_notices_a_different_address():
    trace, limit = real_trace("from_start")
    theirs, ours = passes.twin_pools(limit)
    ours.allocate_raw(64, 1)
    with pytest.raises(MismatchError, match="address at 0"):
        passes.time_twins(passes.Passes(trace, lambda: theirs), passes.Passes(trace, lambda: ours), rounds=1)


def test_the_benchmark_notices_a_refused_request():
    trace = bfckit.Trace.from_arrays([0, 1], [MIB, 1])
    with pytest.raises(MismatchError):
        passes.require_served(trace, passes.replay(trace, passes.our_pool(MIB)))


def test_made_traces_keep_as_many_chunks_as_they_say():
    def live(trace):
        return np.where(trace.size > 0, 1, -1).cumsum()

    assert set(live(churn.churn(50))[49:-50]) == {49, 50}
    assert set(live(churn.equal_holes(50))[99:-100]) == set(range(50, 101))
    assert live(threads.repeated(real_trace("mid_run")[0]))[-1] == 0
