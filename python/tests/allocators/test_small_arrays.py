"""Small arrays take a short cut through the pool, which only their addresses may show."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bfckit

from .support import KIB, MIB, PythonHostMemory, free, in_use, layout, take


@pytest.fixture
def pool():
    allocator = bfckit.BFCAllocator("1MiB", allow_growth=False, fragmentation_fraction=0.0001)
    with bfckit.numpy_allocator(allocator):
        yield allocator
    allocator.check_invariants()


def array_of(num_bytes):
    return np.empty(num_bytes, np.uint8)


def address_of(array):
    return array.ctypes.data


@pytest.mark.parametrize(("wrap", "place"), [(lambda pool: pool, 2), (bfckit.RecordingAllocator, 0)])
def test_the_chunk_freed_last_is_reused_unless_the_run_is_watched(wrap, place):
    with bfckit.numpy_allocator(wrap(bfckit.BFCAllocator("1MiB"))):
        array_of(1)  # The first request takes a region.
        arrays = [array_of(8) for _ in range(3)]
        addresses = list(map(address_of, arrays))
        arrays[0] = arrays[2] = None
        assert address_of(array_of(200)) == addresses[place]


def test_stats_count_every_request_and_no_freed_chunk(pool):
    array_of(1)
    for size in [8, 1000, 300] * 10:
        array_of(size)
    kept = array_of(400)
    stats = pool.get_stats()
    assert (stats.num_allocs, stats.bytes_in_use, stats.peak_bytes_in_use) == (32, 512, 1024)
    assert (pool.requested_size(address_of(kept)), pool.allocation_id(address_of(kept))) == (400, 32)


def test_freed_chunks_are_merged_before_any_other_request(pool):
    start = address_of(array_of(1))
    for whole_pool in (lambda: address_of(array_of(MIB)), lambda: take(pool, MIB)[0]):
        [array_of(size) for size in (8, 8, 600)]
        assert whole_pool() == start


def test_a_small_request_gets_the_room_of_freed_chunks_of_another_size(pool):
    _rest = array_of(MIB - KIB)
    [array_of(8) for _ in range(4)]
    _last = array_of(KIB)
    assert (layout(pool), pool.last_failure) == ([MIB - KIB, KIB], None)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_small_array_is_not_stranded_where_a_large_one_ended(pool, order):
    arrays = [array_of(MIB // 2), array_of(8)]
    for place in order:
        arrays[place] = None
    _small = array_of(8)
    assert layout(pool) == [256, 256 - MIB]


def test_a_chunk_from_before_the_run_is_merged_at_once(pool):
    large, old = array_of(MIB // 4), array_of(8)
    del large
    _first = array_of(8)
    del old
    _second = array_of(8)
    assert layout(pool) == [256, 256, 512 - MIB]


def test_a_freed_address_is_refused(pool):
    array_of(1)
    for use in (pool.requested_size, lambda address: free(pool, address)):
        with pytest.raises(bfckit.InvalidAddressError, match="freed already"):
            use(address_of(array_of(8)))


@pytest.mark.parametrize("end", ["release_free_regions", "close"])
def test_freed_chunks_keep_no_region(end):
    source = PythonHostMemory()
    allocator = bfckit.BFCAllocator("1MiB", sub_allocator=source)
    with bfckit.numpy_allocator(allocator):
        array_of(1)
        array_of(1)
    getattr(allocator, end)()
    assert source.regions_out == 0


def churn(seed, steps):
    """Return the arrays that are left. Each is filled with its own length."""
    chance, live = random.Random(seed), []
    for _ in range(steps):
        size = chance.randrange(1200) if chance.random() < 0.98 else chance.randrange(20_000)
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
