import contextlib
import pickle
import signal
import threading
import weakref

import pytest

import bfckit

from .support import KIB, MIB, free, take


def failure_of(allocator, size, attributes=None):
    with pytest.raises(bfckit.OutOfMemoryError) as caught:
        allocator.allocate_raw(64, size, attributes)
    return caught.value


def test_the_error_gives_the_figures_in_one_line(simulated):
    allocator = simulated(MIB, name="GPU_0_bfc")
    assert allocator.last_failure is None
    take(allocator, 256 * KIB)
    error = failure_of(allocator, 800 * KIB - 1)
    assert isinstance(error, MemoryError)
    assert str(error) == (
        "'GPU_0_bfc' has no room for 800.00 KiB: "
        "in use 256.00 KiB, largest hole 768.00 KiB, pool 1.00 MiB, limit 1.00 MiB"
    )
    assert allocator.last_failure.requested_bytes == 800 * KIB


def test_the_error_keeps_the_heap_that_the_request_met(simulated):
    allocator = simulated(MIB)
    (address,) = take(allocator, KIB)
    error = failure_of(allocator, MIB)
    free(allocator, address)
    assert allocator.last_failure.heap.in_use_bytes == KIB
    failure_of(allocator, 2 * MIB)
    allocator.close()
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.heap.in_use_bytes) == (str(error), KIB)


def test_a_large_heap_is_copied_only_on_demand(simulated):
    allocator = simulated(16 * MIB)
    addresses = take(allocator, *[1] * 65_536)
    assert failure_of(allocator, 1).heap.chunk_count == 65_536
    free(allocator, addresses[1])
    take(allocator, 1)
    error = failure_of(allocator, 1)
    free(allocator, addresses[0])
    assert error.heap is None
    assert error.in_use_bytes == 16 * MIB


def test_an_error_does_not_keep_its_allocator_alive():
    allocator = bfckit.BFCAllocator(MIB)
    with contextlib.suppress(bfckit.OutOfMemoryError):
        take(allocator, 2 * MIB)
    error, alive = allocator.last_failure, weakref.ref(allocator)
    del allocator
    assert alive() is None
    assert error.heap.chunk_count == 0


@pytest.fixture
def waiting(simulated):
    """A full allocator that would wait for ever, and its one address."""
    allocator = simulated(MIB, allow_retry_on_failure=True, retry_seconds=float("inf"))
    return allocator, *take(allocator, MIB)


def test_a_request_waits_for_another_thread_to_free(waiting):
    allocator, address = waiting
    threading.Timer(0.05, free, (allocator, address)).start()
    assert take(allocator, MIB) == [address]
    assert allocator.last_failure is None


def test_a_request_does_not_wait_if_it_says_so_or_could_never_fit(waiting):
    allocator, _ = waiting
    assert (
        failure_of(allocator, 1, bfckit.AllocationAttributes(retry_on_failure=False)).requested_bytes == 256
    )
    assert failure_of(allocator, 2 * MIB).requested_bytes == 2 * MIB


def test_waiting_ends_in_a_failure(simulated):
    allocator = simulated(MIB, allow_retry_on_failure=True, retry_seconds=0.01)
    take(allocator, MIB)
    assert failure_of(allocator, 1).in_use_bytes == MIB


def test_ctrl_c_ends_the_wait(waiting):
    allocator, _ = waiting
    # A test run in the background starts with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.05, signal.raise_signal, (signal.SIGINT,)).start()
    with pytest.raises(KeyboardInterrupt):
        take(allocator, 1)
    signal.signal(signal.SIGINT, previous)


def test_closing_ends_the_wait(waiting):
    allocator, _ = waiting
    threading.Timer(0.05, allocator.close).start()
    with pytest.raises(bfckit.ClosedError):
        take(allocator, 1)
