"""Eight threads on one allocator. BFCKIT_STRESS_SECONDS sets how long they run."""

import collections
import contextlib
import ctypes
import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bfckit

from .support import KIB, MIB, Device, take

SECONDS = float(os.environ.get("BFCKIT_STRESS_SECONDS", "0.5"))
THREADS = 8


class PythonHostMemory(bfckit.HostMemory):
    def alloc(self, alignment, num_bytes):
        time.sleep(0)  # Lets other threads in while the pool grows.
        return super().alloc(alignment, num_bytes)


@pytest.fixture(autouse=True)
def frequent_switches():
    previous = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(previous)


def in_threads(work):
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(work, range(THREADS)))


@pytest.mark.parametrize("source", [bfckit.HostMemory, PythonHostMemory])
def test_threads_that_free_each_others_memory_lose_nothing(source):
    pool = bfckit.BFCAllocator(32 * MIB, garbage_collection=True, sub_allocator=source())
    shared = collections.deque()
    deadline = time.monotonic() + SECONDS

    def read_back_and_free():
        with contextlib.suppress(IndexError):
            address, size, mark = shared.popleft()
            assert ctypes.string_at(address, size) == bytes([mark]) * size
            pool.deallocate_raw(address)

    def work(seed):
        rng = random.Random(seed)
        # A replay runs without the GIL, so threads really meet inside the allocator.
        ids = np.concatenate([np.arange(200), np.random.default_rng(seed).permutation(200)])
        burst = bfckit.Trace.from_arrays(np.tile(ids, 20), np.tile([*range(1, 20_000, 100), *[0] * 200], 20))
        granted = 0
        while time.monotonic() < deadline:
            granted += np.count_nonzero(bfckit.replay(burst, pool, keep_going=True).addresses)
            for _ in range(rng.randrange(40)):
                size, mark = rng.randrange(1, rng.choice([KIB, 64 * KIB, MIB])), rng.randrange(256)
                with contextlib.suppress(bfckit.OutOfMemoryError):
                    shared.append((ctypes.memset(*take(pool, size), mark, size), size, mark))
                    granted += 1
            for _ in range(rng.randrange(45)):
                read_back_and_free()
            pool.release_free_regions()
        return granted

    granted = in_threads(work)
    while shared:
        read_back_and_free()
    pool.check_invariants()
    assert sum(granted) > 0
    assert pool.get_stats()[:2] == (sum(granted), 0)
    pool.release_free_regions()
    assert pool.get_stats().pool_bytes == 0


@pytest.mark.parametrize("make", [bfckit.SystemAllocator, lambda: bfckit.BFCAllocator("1GiB")])
def test_a_tracker_counts_every_thread(make):
    tracker = bfckit.TrackingAllocator(make())
    trace = bfckit.Trace.from_arrays(np.zeros(40_000, int), np.tile([256, 0], 20_000))
    assert all(in_threads(lambda _: bfckit.replay(trace, tracker).fits))
    total, _, live = tracker.get_sizes()
    assert (total, live) == (THREADS * 20_000 * 256, 0)


def test_closing_under_running_threads_returns_every_region():
    device = Device()
    pool = bfckit.BFCAllocator("1TiB", sub_allocator=device)
    trace = bfckit.Trace.from_arrays(np.arange(1000), np.full(1000, KIB))

    def work(thread):
        with contextlib.suppress(bfckit.ClosedError):
            while thread or pool.get_stats().num_allocs < 100_000:
                bfckit.replay(trace, pool)
            pool.close()

    in_threads(work)
    assert sorted(size for _, size in device.freed) == device.asked


def test_each_thread_gets_the_error_of_its_own_request():
    pool = bfckit.BFCAllocator(MIB)

    def work(thread):
        requests = set()
        for _ in range(3000):
            with pytest.raises(bfckit.OutOfMemoryError) as caught:
                take(pool, (2 + thread) * MIB)
            requests.add(caught.value.requested_bytes)
        return requests

    assert in_threads(work) == [{(2 + thread) * MIB} for thread in range(THREADS)]


def test_a_second_thread_may_arrive_while_the_first_is_inside():
    """The lock changes its kind at that moment, once for each allocator."""
    trace = bfckit.Trace.from_arrays(np.tile([0, 1, 0, 1], 10_000), np.tile([256, KIB, 0, 0], 10_000))
    with ThreadPoolExecutor(2) as threads:
        for _ in range(int(100 * SECONDS)):
            pool = bfckit.BFCAllocator(MIB)
            assert all(result.fits for result in threads.map(bfckit.replay, [trace] * 2, [pool] * 2))
            pool.check_invariants()
            assert pool.get_stats()[:2] == (40_000, 0)
