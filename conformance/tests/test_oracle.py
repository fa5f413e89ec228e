"""The driver and the replay benchmark, against the wheel's own allocator."""

import numpy as np
import pytest
import tensorflow as tf

import bfckit
from conformance import CORPUS
from conformance.benchmarks import replay
from conformance.oracle import TensorFlowAllocator, compiler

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


@pytest.mark.parametrize("name", ["from_start.xplane.pb.xz", "mid_run.xplane.pb.xz"])
def test_bfckit_places_a_real_trace_as_tensorflow_does(name):
    trace = bfckit.read_trace(CORPUS / "tf2.22" / name)
    assert replay.time_passes(trace, replay.make_sides(trace), rounds=3).shape == (3, 2)


def test_the_benchmark_notices_a_different_address():
    trace = bfckit.read_trace(CORPUS / "tf2.22" / "from_start.xplane.pb.xz")
    theirs, ours = replay.make_sides(trace)
    ours.replay()  # Leaves chunks in use, which move the next pass.
    with pytest.raises(replay.MismatchError, match="event 0"):
        replay.time_passes(trace, (theirs, ours), rounds=1)
