"""Loops whose growth is known by construction."""

import random
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from bfckit import Trace, explain
from bfckit.model.labels import Labels

KIB = 1 << 10


class Loop:
    def __init__(self, seed=0):
        self.events, self.ids, self.random = [], count(), random.Random(seed)

    def take(self, op, size):
        self.events.append((next(self.ids), size, op))
        return self.events[-1][0]

    def free(self, key):
        self.events.append((key, 0, None))

    def step(self):
        """Activations of varying length, then an optimizer's temporaries."""
        length = self.random.randrange(50, 150)
        layers = [self.take(f"layer{index}", length * 4 * KIB) for index in range(6)]
        for index, layer in enumerate(reversed(layers)):
            self.free(self.take(f"update{index}", (index + 1) * 8 * KIB))
            self.free(layer)

    def usage(self, named=True, skip=0):
        ids, sizes, ops = zip(*self.events, strict=True)
        trace = Trace.from_arrays(ids, sizes)
        names = tuple(dict.fromkeys(filter(None, ops)))
        codes = np.array([names.index(op) if op else -1 for op in ops], np.int32)
        chunk = np.where(trace.size > 0, trace.size, trace.size[trace.origin])
        window = Trace(
            size=trace.size[skip:],
            origin=np.maximum(trace.origin[skip:] - skip, -1),
            allocated_size=chunk[skip:],
            in_use_bytes=np.cumsum(np.where(trace.size > 0, chunk, -chunk))[skip:],
        )
        return explain(
            replace(window, op_name=Labels(codes[skip:], names)) if named else window
        ).report.usage[0]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("steps", [5, 6, 12, 200])
@pytest.mark.parametrize("size", [256, 64 * KIB])
def test_a_tensor_kept_from_each_step(steps, size, named):
    loop = Loop()
    for _ in range(steps):
        loop.step()
        loop.take("kept", size)
    usage = loop.usage(named)
    (leak,) = usage.steady_growth
    assert usage.step_count == steps
    assert (leak.op_name, leak.bytes_per_step, leak.requested_bytes) == (
        "kept" if named else None,
        size,
        size,
    )


@pytest.mark.parametrize(("first", "every"), [(0, 5), (20, 1)], ids=["now and then", "from halfway"])
def test_a_leak_that_is_not_in_every_step(first, every):
    loop = Loop()
    for step in range(40):
        loop.step()
        if step >= first and step % every == 0:
            loop.take("kept", 64 * KIB)
    assert [leak.op_name for leak in loop.usage().steady_growth] == ["kept"]


def test_a_leak_that_is_released_before_the_trace_ends():
    loop = Loop()
    kept = [loop.step() or loop.take("kept", 4 * KIB) for _ in range(20)]
    for key in kept:
        loop.free(key)
    assert [leak.op_name for leak in loop.usage().steady_growth] == ["kept"]


def test_a_loop_that_only_keeps():
    (usage,) = explain(Trace.from_arrays(range(50), [KIB] * 50)).report.usage
    assert [leak.bytes_per_step for leak in usage.steady_growth] == [KIB]


def test_one_tensor_that_gets_longer():
    loop = Loop()
    history = loop.take("concat", KIB)
    for step in range(20):
        loop.step()
        history, old = loop.take("concat", (step + 2) * KIB), history
        loop.free(old)
    (leak,) = loop.usage().steady_growth
    assert (leak.op_name, leak.bytes_per_step, leak.chunk_count) == ("concat", KIB, 0)


@pytest.mark.parametrize("steps", [1, 2, 3, 5, 30])
def test_building_a_model_is_no_leak(steps):
    loop = Loop()
    for _ in range(12):
        loop.free(loop.take("random", 8 * KIB))
        loop.take("variable", 8 * KIB)
    for step in range(steps):
        loop.step()
        for _ in range(24 * (step == 0)):
            loop.take("slot", 8 * KIB)
    assert not loop.usage().steady_growth


@pytest.mark.parametrize(("depth", "skip"), [(5, 0), (25, 0), (25, 26 * 30)])
def test_a_queue_that_fills_up_is_no_leak(depth, skip):
    loop, queue = Loop(), []
    for _ in range(40):
        loop.step()
        queue.append(loop.take("prefetch", 64 * KIB))
        if len(queue) > depth:
            loop.free(queue.pop(0))
    assert not loop.usage(skip=skip).steady_growth


def test_batches_of_random_length_are_no_leak():
    for seed in range(100):
        loop = Loop(seed)
        batch = loop.take("batch", KIB)
        for _ in range(5 + seed % 8):
            batch, old = loop.take("batch", loop.random.randrange(1, 999) * KIB), batch
            loop.free(old)
            loop.step()
        assert not loop.usage().steady_growth, seed
