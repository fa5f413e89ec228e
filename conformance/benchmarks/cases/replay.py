"""Real training traces, beside TensorFlow's `BFCAllocator`."""

from collections.abc import Iterator

from conformance.benchmarks.passes import TENSORFLOW, time_beside_tensorflow, training_traces
from conformance.benchmarks.row import Row


def rows(*profiles: str) -> Iterator[Row]:
    for name, trace, limit in training_traces(profiles):
        work = f"Replay, {name}, {len(trace):,} events"
        yield Row(work, TENSORFLOW, *time_beside_tensorflow(trace, limit, rounds=101), target=5)
