"""Seeded heaps and traces of any size. Their sizes and names are random, so they compress badly."""

from dataclasses import replace

import numpy as np

import bfckit
from bfckit.model.heap import Heap
from bfckit.model.labels import Labels
from bfckit.model.trace import Trace

OPS = tuple(f"model/block_{number // 10}/op_{number % 10}" for number in range(5000))
SPIKE_BYTES = 1 << 34


def made_heap(chunk_count: int) -> Heap:
    random = np.random.default_rng(0)
    size = 256 * random.integers(1, 4096, chunk_count)
    in_use = (random.random(chunk_count) < 0.5) | (np.arange(chunk_count) % 2 == 0)
    return Heap(
        address=(0x7F00_0000_0000 + size.cumsum() - size).astype(np.uint64),
        size=size,
        in_use=in_use,
        requested_size=(size - random.integers(0, size // 2)) * in_use,
        op_name=Labels(np.where(in_use, random.integers(0, len(OPS), chunk_count), -1).astype(np.int32), OPS),
    )


def made_trace(event_count: int) -> Trace:
    """Chunks of random lifetimes, and one of `SPIKE_BYTES` that the very next event frees."""
    random = np.random.default_rng(0)
    count = event_count // 2
    taken, size = np.arange(count, dtype=np.float64), random.integers(1, 1 << 20, count)
    freed = taken + 0.5 + random.exponential(2000, count)
    freed[count // 3], size[count // 3] = count // 3 + 0.1, SPIKE_BYTES
    order = np.concatenate([taken, freed]).argsort()
    ids = order % count
    trace = Trace.from_arrays(ids, np.where(order < count, size[ids], 0))
    given = bfckit.replay(trace, limit="64GiB", allow_growth=False).addresses
    return replace(
        trace,
        address=np.where(trace.size > 0, given, given[trace.origin]),
        requested_size=size[ids],
        allocated_size=(size[ids] + 255) & ~255,
        time_ps=random.integers(1, 10**8, len(ids)).cumsum(),
        op_name=Labels(random.integers(0, len(OPS), count).astype(np.int32)[ids], OPS),
    )
