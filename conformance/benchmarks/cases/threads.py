"""Two threads that replay a real trace on one allocator at once, beside TensorFlow's `BFCAllocator`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import numpy as np

import bfckit
from conformance.benchmarks.passes import (
    TENSORFLOW,
    Addresses,
    AnyAllocator,
    Passes,
    replay,
    require_served,
    time_twins,
    training_traces,
    twin_pools,
    unfreed,
)
from conformance.benchmarks.rounds import Timed, duel
from conformance.benchmarks.row import Row, Samples

THREADS = 2
# So many that one thread's head start does not count.
EVENTS = 500_000


def repeated(trace: bfckit.Trace) -> bfckit.Trace:
    """The trace over and over, each time followed by frees of what it left."""
    left = unfreed(trace)
    is_known = (trace.size > 0) | (trace.origin >= 0)
    ids = np.append(np.where(trace.size > 0, np.arange(len(trace)), trace.origin)[is_known], left)
    sizes = np.append(trace.size[is_known], np.zeros_like(left))
    times = -(-EVENTS // len(ids))
    return bfckit.Trace.from_arrays(np.tile(ids, times), np.tile(sizes, times))


def at_once(trace: bfckit.Trace, allocator: AnyAllocator) -> list[Addresses]:
    start = Barrier(THREADS)

    def run(_: int) -> Addresses:
        start.wait()
        return replay(trace, allocator)

    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(run, range(THREADS)))


def measure(trace: bfckit.Trace, limit: int) -> tuple[Samples, Samples]:
    # Without growth, no order of the threads can put a new region on the clock.
    pools: tuple[AnyAllocator, ...] = twin_pools(limit, allow_growth=False)
    sides = [Timed(partial(at_once, trace, pool)) for pool in pools]
    whole_pool = bfckit.Trace.from_arrays([0, 0], [limit, 0])

    def check() -> None:
        for side, pool in zip(sides, pools, strict=True):
            for addresses in side.result:
                require_served(trace, addresses)
            require_served(whole_pool, replay(whole_pool, pool))

    theirs, ours = duel(sides[0], sides[1], 15, check)
    return theirs / (THREADS * len(trace)), ours / (THREADS * len(trace))


def measure_after_sharing(trace: bfckit.Trace, limit: int) -> tuple[Samples, Samples]:
    """bfckit's lock costs more once a second thread has taken it."""
    theirs, ours = twin_pools(limit)
    with ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(ours.get_stats).result()
    return time_twins(Passes(trace, lambda: theirs), Passes(trace, lambda: ours), rounds=101)


def rows(*profiles: str) -> Iterator[Row]:
    for name, trace, limit in training_traces(profiles):
        yield Row(f"Two threads, {name}", TENSORFLOW, *measure(repeated(trace), THREADS * limit), target=2)
        yield Row(f"One thread after two, {name}", TENSORFLOW, *measure_after_sharing(trace, limit))
