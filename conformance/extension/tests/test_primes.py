from concurrent.futures import ThreadPoolExecutor

import primes
import pytest

import bfckit


def test_threads_share_one_allocator():
    tracker = bfckit.TrackingAllocator(bfckit.BFCAllocator("64MiB"))
    with ThreadPoolExecutor(4) as threads:
        counts = set(threads.map(lambda _: primes.count_below(tracker, 1_000_000), range(32)))
    total_bytes, _, live_bytes = tracker.get_sizes()
    assert (counts, live_bytes) == ({78_498}, 0)
    assert total_bytes >= 32_000_000


def test_errors_reach_python():
    with bfckit.BFCAllocator("1MiB") as allocator, pytest.raises(bfckit.OutOfMemoryError):
        primes.count_below(allocator, 2 << 20)
    with pytest.raises(bfckit.ClosedError):
        primes.count_below(allocator, 100)
    with pytest.raises(bfckit.OptionError, match="addresses only"):
        primes.count_below(bfckit.BFCAllocator("1MiB", sub_allocator=bfckit.VirtualMemory()), 100)
