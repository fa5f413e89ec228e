"""Whatever goes first, what is left can be used, and nothing stays once all have gone."""

import contextlib
import gc
import itertools
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bfckit

from .support import KIB, PythonHostMemory, run_python

SOURCES = {
    "native": lambda: bfckit.BFCAllocator("1MiB"),
    "python": lambda: bfckit.BFCAllocator("1MiB", sub_allocator=PythonHostMemory()),
    "system": bfckit.SystemAllocator,
}
ENDINGS = {
    "allocator": lambda allocator: allocator.close(),
    "tracker": lambda tracker: tracker.get_records_and_unref(),
    "recorder": lambda recorder: recorder.close(),
}


def make_objects(allocator):
    tracker = bfckit.TrackingAllocator(allocator)
    recorder = bfckit.RecordingAllocator(tracker)
    with bfckit.numpy_allocator(recorder):
        array = np.full(KIB, 7, np.uint8)
    buffer = tracker.allocate(KIB)
    view = memoryview(buffer)
    view[:] = array
    objects = {"allocator": allocator, "tracker": tracker, "recorder": recorder}
    return objects | {"array": array[::-1], "buffer": buffer, "view": view}


@pytest.mark.parametrize("closes", [False, True], ids=["dropped", "closed"])
@pytest.mark.parametrize("source", SOURCES)
def test_every_order(source, closes):
    for order in itertools.permutations(["allocator", "tracker", "recorder", "array", "buffer", "view"]):
        objects = make_objects(SOURCES[source]())
        still_there = weakref.ref(objects["allocator"])
        memory = getattr(objects["allocator"], "sub_allocator", None)
        for name in order:
            if closes and name in ENDINGS:
                ENDINGS[name](objects[name])
            del objects[name]
            for holder in objects.keys() - ENDINGS.keys():
                assert bytes(objects[holder]) == b"\7" * KIB
        assert (still_there(), getattr(memory, "regions_out", 0)) == (None, 0), order


@pytest.mark.parametrize("source", SOURCES)
def test_all_in_one_cycle(source):
    objects = make_objects(SOURCES[source]())
    objects["cycle"] = objects
    still_there = weakref.ref(objects["allocator"])
    del objects
    gc.collect()
    assert still_there() is None


@pytest.mark.parametrize("source", SOURCES)
def test_closing_while_threads_write(source):
    def write(allocator, value):
        arrays = []
        with contextlib.suppress(bfckit.ClosedError):
            while True:
                arrays = [np.asarray(allocator.allocate(16 * KIB, zeroed=True)), *arrays[:2]]
                arrays[0] += value
        return all((array == value).all() for array in arrays)

    with ThreadPoolExecutor(4) as threads:
        for _ in range(10):
            with SOURCES[source]() as allocator:
                writers = [threads.submit(write, allocator, value) for value in range(1, 5)]
                time.sleep(0.002)
            assert all(writer.result() for writer in writers)
            assert getattr(getattr(allocator, "sub_allocator", None), "regions_out", 0) == 0


AT_EXIT = """
import os, threading, numpy as np, bfckit

class PythonMemory(bfckit.HostMemory):
    pass

class Last:
    def __del__(self, write=os.write):
        self.array.fill(1)  # On older NumPy, assigning to a slice would allocate.
        self.view[0] = 1
        write(1, b"written")

allocator = {allocator}
tracker = bfckit.TrackingAllocator(allocator)
block = bfckit.numpy_allocator(tracker)
block.__enter__()
last = Last()
last.cycle, last.array, last.view = last, np.zeros(1 << 20), memoryview(tracker.allocate(1 << 20))
np.kept = np.ones(10)
{ending}
"""
BUSY = """
@bfckit.numpy_allocator(tracker)
def work():
    while True:
        np.ones(10_000) + 1
threading.Thread(target=work, daemon=True).start()
del last
import gc; gc.collect()
"""


@pytest.mark.parametrize("ending", ["", "allocator.close()", BUSY], ids=["open", "closed", "busy"])
@pytest.mark.parametrize(
    "allocator",
    [
        "bfckit.BFCAllocator('1GiB')",
        "bfckit.BFCAllocator('1GiB', sub_allocator=PythonMemory())",
        "bfckit.SystemAllocator()",
    ],
    ids=SOURCES,
)
def test_at_interpreter_exit(allocator, ending):
    assert run_python(AT_EXIT.format(allocator=allocator, ending=ending)) == "written"
