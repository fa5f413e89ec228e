"""Each program runs in a process of its own, since forking a test runner is not safe."""

import textwrap

import pytest

from .support import run_python

PRELUDE = """
import os, signal, threading, time, warnings, numpy as np, bfckit
warnings.simplefilter("ignore", DeprecationWarning)

def in_child(work):
    if child := os.fork():
        return os.waitpid(child, 0)[1]
    signal.alarm(20)
    work()
    os._exit(0)
"""


def run(code):
    return run_python(PRELUDE + textwrap.dedent(code))


@pytest.mark.parametrize("front", ["pool", "bfckit.RecordingAllocator(pool, max_events=1000)"])
def test_while_another_thread_is_inside_the_pool(front):
    statuses = run(f"""
        pool = bfckit.BFCAllocator("80GiB", sub_allocator=bfckit.VirtualMemory())
        allocator = {front}
        trace = bfckit.Trace.from_arrays(np.repeat(np.arange(200_000), 2), np.tile([1000, 0], 200_000))
        replay, done = bfckit.replay, threading.Event()

        def churn():
            while not done.is_set():
                replay(trace, allocator)

        def work():
            allocator.allocate_raw(64, 1 << 30)
            pool.check_invariants()

        threading.Thread(target=churn).start()
        statuses = set()
        for _ in range(20):
            time.sleep(0.005)
            statuses.add(in_child(work))
        done.set()
        print(statuses)
    """)
    assert statuses == "{0}"


def test_while_another_thread_is_inside_the_sub_allocator():
    status = run("""
        inside, done = threading.Event(), threading.Event()

        class Slow(bfckit.HostMemory):
            def alloc(self, alignment, num_bytes):
                if not inside.is_set():
                    inside.set()
                    done.wait()
                return super().alloc(alignment, num_bytes)

        pool = bfckit.BFCAllocator("1GiB", sub_allocator=Slow())
        threading.Thread(target=pool.allocate, args=[1]).start()
        inside.wait()
        print(in_child(lambda: pool.allocate(1)))
        done.set()
    """)
    assert status == "0"


def test_a_childs_arrays_are_its_own():
    seen = run("""
        with bfckit.numpy_allocator(bfckit.BFCAllocator("1GiB")):
            array = np.ones(1000)
            status = in_child(lambda: np.add(array, np.ones(1 << 16).sum(), out=array))
            print(status, array.sum(), np.zeros(1 << 16).sum())
    """)
    assert seen == "0 1000.0 0.0"
