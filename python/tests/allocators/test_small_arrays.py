"""Small arrays reach a bare pool by a path of their own, which must change nothing but the time."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bfckit

from .support import MIB, in_use, layout


def address_of(array):
    return array.ctypes.data


def churn(seed, steps):
    """Return the arrays that are left. Each is filled with its own length."""
    chance, live = random.Random(seed), []
    for _ in range(steps):
        size = chance.randrange(1200) if chance.random() < 0.9 else chance.randrange(20_000)
        live.append(np.zeros(size, np.uint8))
        assert not live[-1].any()
        live[-1].fill(size % 251)
        if chance.random() < 0.02:
            live[-1].resize(size + 251, refcheck=False)
            live[-1][size:] = size % 251
        while live and chance.random() < 0.49:
            gone = live.pop(chance.choice([-1, chance.randrange(len(live))]))
            assert (gone == len(gone) % 251).all()
    return live


@pytest.mark.parametrize("threads", [1, 4])
def test_the_heap_holds_the_live_arrays_and_nothing_else(threads):
    allocator = bfckit.BFCAllocator("64MiB", garbage_collection=True)
    with ThreadPoolExecutor(threads) as executor:
        kept = list(executor.map(bfckit.numpy_allocator(allocator)(churn), range(4), [3000] * 4))
    heap = allocator.heap()
    assert heap.address[heap.in_use].tolist() == sorted(address_of(each) for live in kept for each in live)
    assert in_use(allocator) == heap.size[heap.in_use].sum()
    allocator.check_invariants()


@pytest.mark.parametrize(
    "options", [{}, {"record_history": True}, {"timing_counter": True}, {"enable_spatial_partitioning": True}]
)
def test_the_heap_is_the_same_under_a_recorder(options):
    def outcome(wrap):
        pool = bfckit.BFCAllocator("64MiB", allow_growth=False, **options)
        with bfckit.numpy_allocator(wrap(pool)):
            live = churn(seed=7, steps=3000)
        heap = pool.heap()
        offsets = [address_of(array) - int(heap.address[0]) for array in live]
        history = heap.history and heap.history.in_use_bytes.tolist()
        return offsets, layout(pool), pool.get_stats(), history

    assert outcome(lambda pool: pool) == outcome(bfckit.RecordingAllocator)


def test_a_small_array_takes_the_best_fit_and_not_the_end_of_a_large_one():
    pool = bfckit.BFCAllocator(MIB, allow_growth=False, fragmentation_fraction=0.0001)
    with bfckit.numpy_allocator(pool):
        first, _second = np.empty(128), np.empty(1)
        del first
        large = np.empty(MIB // 2, np.uint8)
        np.empty(128)
        _kept = np.empty(1)
        del large
    assert layout(pool) == [256, -768, 256, 1280 - MIB]
