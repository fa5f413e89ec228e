"""Real training traces through a `TrackingAllocator`, beside TensorFlow's."""

from collections.abc import Iterator

import bfckit
from conformance.benchmarks.passes import TENSORFLOW, Passes, replay, time_twins, training_traces, twin_pools
from conformance.benchmarks.rounds import require_equal
from conformance.benchmarks.row import Row, Samples
from conformance.oracle.allocator import TensorFlowTracker


def measure(trace: bfckit.Trace, limit: int, rounds: int) -> tuple[Samples, Samples]:
    their_pool, our_pool = twin_pools(limit)
    # A new tracker for each pass, since one keeps a record of every event.
    times = time_twins(
        Passes(trace, lambda: TensorFlowTracker(their_pool)),
        Passes(trace, lambda: bfckit.TrackingAllocator(our_pool)),
        rounds,
    )
    theirs, ours = TensorFlowTracker(their_pool), bfckit.TrackingAllocator(our_pool)
    require_equal("address", replay(trace, theirs), replay(trace, ours))
    require_equal("sizes and records", theirs.figures(), (*ours.get_sizes(), len(ours.get_current_records())))
    return times


def rows(*profiles: str) -> Iterator[Row]:
    for name, trace, limit in training_traces(profiles):
        yield Row(f"Replay through a tracker, {name}", TENSORFLOW, *measure(trace, limit, 101), target=3)
