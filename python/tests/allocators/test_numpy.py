import asyncio
import ctypes
import pickle
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bfckit

from .support import KIB, MIB, PythonHostMemory, free, in_use, layers, run_python, take


def address_of(array):
    return array.ctypes.data


def test_arrays_made_in_the_block_are_on_the_allocator(host):
    with bfckit.numpy_allocator(host) as entered:
        inside = np.arange(1000.0) * 2
    outside = inside + 1
    assert (entered, inside.sum(), address_of(inside) % 64) == (host, 999_000, 0)
    assert host.allocated_size_slow(address_of(inside)) >= 8000
    with pytest.raises(bfckit.InvalidAddressError):
        host.allocated_size_slow(address_of(outside))
    for layer in layers(host):
        with pytest.raises(bfckit.InvalidAddressError, match="belongs to a Buffer or an array"):
            free(layer, address_of(inside))


def test_every_kind_of_array_is_freed():
    allocator = bfckit.BFCAllocator("16MiB")
    with bfckit.numpy_allocator(allocator):
        arrays = [np.empty(0), np.zeros((3, 0)), np.array(1), np.empty(3, object), np.array(["a", "bc"])]
        # From protocol 5 on, a loaded array is a view of the pickle's bytes.
        arrays += pickle.loads(pickle.dumps(arrays, protocol=4))
    assert in_use(allocator) >= 256 * len(arrays)
    del arrays
    assert in_use(allocator) == 0


@pytest.mark.parametrize("options", [{}, {"allow_growth": False}, {"garbage_collection": True}])
def test_zeros_are_zero_whatever_came_before(options):
    allocator = bfckit.BFCAllocator("64MiB", **options)
    chance, live = random.Random(1), []
    with bfckit.numpy_allocator(allocator):
        for step in range(600):
            size = int(2 ** chance.uniform(0, 20))
            live.append(np.zeros(size, np.uint8))
            assert not live[-1].any()
            live[-1].fill(255)
            if step % 7 == 0:
                memoryview(allocator.allocate(size, 64 * KIB))[:] = live[-1]
            if step % 200 == 150:
                (address,) = take(allocator, 4 * MIB)
                ctypes.memset(address, 1, 4 * MIB)
                free(allocator, address)
            while live and chance.random() < 0.45:
                assert live.pop(chance.randrange(len(live))).all()
            if step % 50 == 0:
                allocator.release_free_regions()
    allocator.check_invariants()


def test_zeros_are_zero_in_a_region_that_lies_where_a_released_one_did():
    allocator = bfckit.BFCAllocator("64MiB", allow_growth=False)
    with bfckit.numpy_allocator(allocator):
        for count in range(2, 6):
            np.empty(KIB, np.uint8).fill(1)
            assert not np.zeros(count * KIB, np.uint8).any()
            allocator.release_free_regions()


def test_large_zeros_on_used_pages_spare_their_neighbours():
    size = 40 * MIB + 1024
    with bfckit.numpy_allocator(bfckit.BFCAllocator("256MiB", allow_growth=False)):
        below, used, above = (np.ones(count, np.uint8) for count in (KIB, size, KIB))
        address = address_of(used)
        del used
        zeros = np.zeros(size, np.uint8)
    assert (address_of(zeros), zeros.any(), below.all(), above.all()) == (address, False, True, True)


def test_resizing_keeps_the_contents_even_after_the_block(host):
    with bfckit.numpy_allocator(host):
        array = np.arange(1000)
    for count in (1001, 1010, 100_000, 99_000, 10, 0, 5):
        kept = array[:count].tolist()
        array.resize(count, refcheck=False)
        assert array.tolist() == kept + [0] * (count - len(kept))
        assert array.nbytes <= host.allocated_size_slow(address_of(array)) <= 2 * array.nbytes + 512


def test_growing_in_small_steps_does_not_copy_each_time():
    allocator = bfckit.BFCAllocator("64MiB")
    with bfckit.numpy_allocator(allocator):
        array = np.zeros(1000, np.uint8)
    for count in range(1000, 1_000_000, 100):
        array.resize(count, refcheck=False)
    assert allocator.get_stats().num_allocs < 100


def test_a_resize_without_room_loses_nothing_and_shrinking_needs_none():
    allocator = bfckit.BFCAllocator(MIB)
    with bfckit.numpy_allocator(allocator):
        array = np.empty(MIB, np.uint8)
    array.fill(1)
    array.resize(KIB, refcheck=False)
    assert allocator.last_failure is None
    with pytest.raises(MemoryError):
        array.resize(2 * MIB, refcheck=False)
    assert array.sum() == KIB


def test_shrinking_is_quiet_once_any_layer_is_closed(host, monkeypatch):
    reports = []
    monkeypatch.setattr(sys, "unraisablehook", reports.append)
    with bfckit.numpy_allocator(host):
        array = np.arange(10_000)
    layers(host)[-1].close()
    array.resize(10, refcheck=False)
    assert (array.tolist(), reports) == (list(range(10)), [])


def test_a_small_fraction_keeps_one_array_from_taking_the_whole_budget():
    allocator = bfckit.BFCAllocator("64MiB", allow_growth=False, fragmentation_fraction=0.001)
    with bfckit.numpy_allocator(allocator):
        arrays = [np.empty(size * MIB, np.uint8) for size in (40, 20, 4)]
    assert in_use(allocator) == sum(array.nbytes for array in arrays)


def test_over_budget_the_program_carries_on_and_learns_why():
    allocator = bfckit.BFCAllocator(MIB)
    tracker = bfckit.TrackingAllocator(allocator)
    with bfckit.numpy_allocator(tracker):
        held = np.empty(MIB, np.uint8)
        with pytest.raises(MemoryError):
            np.zeros(1000)
        assert tracker.last_failure.heap.size.tolist() == [MIB]
        assert "The pool is full" in str(bfckit.explain(tracker.last_failure))
        del held
        assert np.zeros(1000).sum() == 0
    (incident,) = bfckit.explain(tracker.last_failure).report.incidents
    assert (incident.requested_bytes, incident.cause.name) == (8192, "CAUSE_POOL_FULL")


def test_an_impossible_size_is_a_plain_failure(host):
    with bfckit.numpy_allocator(host), pytest.raises(MemoryError):
        np.zeros(1 << 62 | 1 << 61, np.uint8)
    assert host.last_failure.requested_bytes == 1 << 62


def test_another_cause_of_failure_is_reported_and_not_left_set(monkeypatch):
    class Broken(PythonHostMemory):
        def alloc(self, alignment, num_bytes):
            raise KeyError

    reports = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: reports.append(report.exc_type))
    allocator = bfckit.BFCAllocator(MIB, sub_allocator=Broken())
    with bfckit.numpy_allocator(allocator):
        for _ in range(2):
            with pytest.raises(MemoryError) as caught:
                np.empty(1)
            assert caught.value.__context__ is None
            allocator.close()
    assert reports == [KeyError, bfckit.ClosedError]


def test_ctrl_c_while_waiting_for_room_is_not_lost():
    program = """
        import _thread, signal, threading, numpy as np, bfckit
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
        allocator = bfckit.BFCAllocator("1MiB", allow_retry_on_failure=True, retry_seconds=100)
        held = allocator.allocate(1 << 20)
        try:
            with bfckit.numpy_allocator(allocator):
                threading.Timer(0.1, _thread.interrupt_main).start()
                np.empty(1)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run_python(program) == "interrupted"


def test_blocks_nest_and_end_in_any_order():
    pools = [bfckit.BFCAllocator(MIB) for _ in range(3)]
    blocks = [bfckit.numpy_allocator(pool) for pool in pools]

    def serving():
        _array = np.empty(8)
        return [place for place, pool in enumerate(pools) if in_use(pool)]

    for place, block in enumerate(blocks):
        block.__enter__()
        assert serving() == [place]
    for place, expected in [(1, [2]), (2, [0]), (0, [])]:
        blocks[place].__exit__(None, None, None)
        assert serving() == expected


def test_threads_share_a_pool_through_the_decorator():
    allocator = bfckit.BFCAllocator("256MiB")

    @bfckit.numpy_allocator(allocator)
    def work(number):
        # NumPy parses text without the GIL, and resizes as it goes.
        return np.fromstring("1 " * 10_000, sep=" ") * number + np.zeros(10_000)

    with ThreadPoolExecutor(4) as threads:
        arrays = list(threads.map(work, range(100)))
    assert [array.sum() for array in arrays] == [10_000 * number for number in range(100)]
    assert in_use(allocator) >= 100 * 80_000
    dropper = threading.Thread(target=arrays.clear)
    dropper.start()
    dropper.join()
    assert in_use(allocator) == 0


def test_the_decorator_covers_a_coroutine_and_no_other_task():
    allocator = bfckit.BFCAllocator(MIB)

    async def make(size):
        await asyncio.sleep(0)
        return np.empty(size, np.uint8)

    async def both():
        return await asyncio.gather(bfckit.numpy_allocator(allocator)(make)(KIB), make(2 * KIB))

    _arrays = asyncio.run(both())
    assert in_use(allocator) == KIB


def test_the_decorator_refuses_a_generator():
    def plain():
        yield

    async def waiting():
        yield

    for generator in (plain, waiting):
        with pytest.raises(bfckit.OptionError, match="cannot decorate a generator"):
            bfckit.numpy_allocator(bfckit.BFCAllocator(MIB))(generator)


@pytest.mark.parametrize(
    ("kind", "message"), [("simulated", "addresses only"), ("text", "takes an Allocator")]
)
def test_what_is_refused(simulated, kind, message):
    allocator = simulated() if kind == "simulated" else "4GiB"
    with pytest.raises(bfckit.OptionError, match=message), bfckit.numpy_allocator(allocator):
        pass
