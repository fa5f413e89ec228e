import copy
import ctypes
import gc
import types
import weakref

import numpy as np
import pyarrow
import pytest

import bfckit

from .support import KIB, MIB, PythonHostMemory, Scripted, free, in_use, layers, take


def test_views_share_the_memory(host):
    buffer = host.allocate(1000)
    memoryview(buffer)[:2] = b"hi"
    array = np.frombuffer(buffer, np.uint8)
    array[2] = ord("!")
    assert (len(buffer), array.ctypes.data, buffer.allocator) == (1000, buffer.address, host)
    assert buffer.address % bfckit.Allocator.ALLOCATOR_ALIGNMENT == 0
    assert ctypes.string_at(buffer.address, 3) == b"hi!"


def test_it_is_freed_when_dropped_or_closed():
    allocator = bfckit.BFCAllocator(MIB)
    buffer = allocator.allocate(1000)
    assert in_use(allocator) == 1024
    del buffer
    with allocator.allocate(1000) as buffer:
        memoryview(buffer)[:2] = b"hi"
    buffer.close()
    assert (in_use(allocator), buffer.closed) == (0, True)
    for use in (memoryview, bytes, lambda buffer: buffer.address):
        with pytest.raises(bfckit.ClosedError):
            use(buffer)


@pytest.mark.parametrize(
    "view_of",
    [
        memoryview,
        lambda buffer: memoryview(buffer)[8:].cast("q"),
        lambda buffer: np.frombuffer(buffer, np.uint8)[1:],
        np.asarray,
        pyarrow.py_buffer,
        lambda buffer: np.ndarray(8, np.uint8, memoryview(buffer)),
        lambda buffer: (ctypes.c_char * 8).from_buffer(buffer),
    ],
)
def test_it_refuses_to_be_freed_beneath_a_view(view_of):
    allocator = bfckit.BFCAllocator(MIB)
    buffer = allocator.allocate(KIB)
    view = view_of(buffer)
    with pytest.raises(bfckit.BufferInUseError, match="drop its views"):
        buffer.close()
    assert in_use(allocator) == KIB
    del view
    buffer.close()
    assert in_use(allocator) == 0


def array_through_an_interface(buffer):
    interface = {"shape": (8,), "typestr": "|u1", "data": buffer, "version": 3}
    return np.asarray(types.SimpleNamespace(__array_interface__=interface))


@pytest.mark.parametrize(
    "array_on", [lambda buffer: np.ndarray(8, np.uint8, buffer), array_through_an_interface]
)
def test_an_array_that_keeps_no_view_still_keeps_the_memory(array_on):
    allocator = bfckit.BFCAllocator(MIB)
    with allocator.allocate(KIB) as buffer:
        array = array_on(buffer)
    del buffer
    assert in_use(allocator) == KIB
    del array
    assert in_use(allocator) == 0


def test_a_view_does_not_hide_the_error_of_a_with_block():
    def fail():
        with bfckit.SystemAllocator().allocate(8) as buffer:
            raise KeyError(memoryview(buffer))

    with pytest.raises(KeyError):
        fail()


def test_no_layer_frees_it_as_a_raw_address(host):
    buffer = host.allocate(KIB)
    for layer in layers(host):
        with pytest.raises(bfckit.InvalidAddressError, match="belongs to a Buffer or an array"):
            free(layer, buffer.address)
    assert take(host, KIB) != [buffer.address]


def test_a_stale_address_in_another_tracker_cannot_free_it():
    allocator = bfckit.BFCAllocator(MIB)
    tracker = bfckit.TrackingAllocator(allocator)
    (address,) = take(tracker, KIB)
    free(allocator, address)
    buffer = allocator.allocate(KIB)
    assert buffer.address == address
    with pytest.raises(bfckit.InvalidAddressError):
        free(tracker, address)
    assert in_use(allocator) == KIB


def test_its_region_cannot_be_freed_beneath_the_pool():
    allocator = bfckit.BFCAllocator(MIB)
    buffer = allocator.allocate(KIB)
    with pytest.raises(bfckit.InvalidAddressError, match="pool"):
        allocator.sub_allocator.free(buffer.address, MIB)


def test_closing_keeps_only_the_regions_with_owners_until_the_last_goes():
    source = PythonHostMemory()
    allocator = bfckit.BFCAllocator("64MiB", sub_allocator=source)
    first, second = allocator.allocate(KIB), allocator.allocate(KIB)
    beside, apart = take(allocator, KIB, 4 * MIB)
    allocator.close()
    allocator.check_invariants()
    for call in (
        lambda: allocator.allocate(1),
        lambda: free(allocator, beside),
        lambda: free(allocator, apart),
    ):
        with pytest.raises(bfckit.ClosedError):
            call()
    del first
    memoryview(second)[:] = bytes(KIB)
    assert source.regions_out == 1
    del second
    assert source.regions_out == 0


def test_the_last_owner_can_go_while_an_error_is_raised():
    source = PythonHostMemory()
    with bfckit.BFCAllocator(MIB, sub_allocator=source) as allocator:
        buffers = [allocator.allocate(8)]
    with pytest.raises(ZeroDivisionError):
        (buffers.pop(), 1 / 0)
    assert source.regions_out == 0


def test_a_buffer_kept_on_its_own_allocator_is_collected():
    allocator = bfckit.BFCAllocator(MIB)
    allocator.scratch = memoryview(allocator.allocate(KIB))
    still_there = weakref.ref(allocator)
    del allocator
    gc.collect()
    assert still_there() is None


def test_options(host):
    assert host.allocate(10, MIB).address % MIB == 0
    assert bytes(host.allocate(0)) == b""
    memoryview(host.allocate(KIB))[:] = b"x" * KIB
    assert bytes(host.allocate(KIB, zeroed=True)) == bytes(KIB)


def test_what_is_refused(simulated):
    with pytest.raises(bfckit.OutOfMemoryError):
        bfckit.BFCAllocator(MIB).allocate(2 * MIB)
    with pytest.raises(bfckit.InvalidRequestError):
        bfckit.BFCAllocator(MIB).allocate(-1)
    for make in (bfckit.Buffer, lambda: copy.copy(bfckit.SystemAllocator().allocate(1))):
        with pytest.raises(TypeError):
            make()
    for allocator in (
        simulated(),
        simulated(sub_allocator=Scripted()),
        bfckit.TrackingAllocator(simulated()),
    ):
        with pytest.raises(bfckit.OptionError, match="addresses only"):
            allocator.allocate(1)


def test_a_python_source_can_say_that_it_is_real_memory():
    arena = bytearray(b"x" * (MIB + 256))
    start = ctypes.addressof(ctypes.c_char.from_buffer(arena))

    class Arena(Scripted):
        def is_host_memory(self):
            return True

    allocator = bfckit.BFCAllocator(MIB, sub_allocator=Arena(start + -start % 256))
    buffer = allocator.allocate(100, zeroed=True)
    memoryview(buffer)[0] = 7
    assert arena.strip(b"x") == b"\7" + bytes(99)
