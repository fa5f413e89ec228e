"""Made traces that keep many chunks or holes at once, beside TensorFlow's `BFCAllocator`."""

from collections.abc import Iterator

import numpy as np

import bfckit
from conformance.benchmarks.passes import TENSORFLOW, time_beside_tensorflow
from conformance.benchmarks.row import Row

LIMIT = 64 << 30
TARGET = 2
HOLES = 100_000


def churn(live: int) -> bfckit.Trace:
    """Fills the heap, replaces random chunks with ones of random sizes, and frees all in a random order."""
    random = np.random.default_rng(0)
    replaced = random.integers(live, size=max(live, 300_000))
    ids = np.concatenate([np.arange(live), replaced.repeat(2), random.permutation(live)])
    allocates = np.concatenate(
        [np.ones(live, bool), np.tile([False, True], len(replaced)), np.zeros(live, bool)]
    )
    sizes = np.exp2(random.uniform(6, 16, len(ids))).astype(np.int64)
    return bfckit.Trace.from_arrays(ids, sizes * allocates)


def equal_holes(count: int) -> bfckit.Trace:
    """Frees every other chunk in a random order and fills the holes again, four times over."""
    random = np.random.default_rng(0)
    every = np.arange(2 * count)
    steps = [(every, 1024)]
    for _ in range(4):
        steps += [(random.permutation(every[::2]), 0), (every[::2], 1024)]
    steps.append((random.permutation(every), 0))
    sizes = [np.full(len(ids), size) for ids, size in steps]
    return bfckit.Trace.from_arrays(np.concatenate([ids for ids, _ in steps]), np.concatenate(sizes))


def rows() -> Iterator[Row]:
    for live, rounds in {1000: 31, 100_000: 11, 1_000_000: 5}.items():
        times = time_beside_tensorflow(churn(live), LIMIT, rounds)
        yield Row(f"Churn, {live:,} live chunks", TENSORFLOW, *times, TARGET)
    times = time_beside_tensorflow(equal_holes(HOLES), LIMIT, rounds=11)
    yield Row(f"{HOLES:,} holes of one size", TENSORFLOW, *times, TARGET)
