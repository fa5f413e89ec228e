from dataclasses import replace

import numpy as np
import pytest

import bfckit
from bfckit.analysis.fit.events import Events
from bfckit.model.labels import Labels

KIB, MIB = 1 << 10, 1 << 20
CPU = "bfc_cpu_allocator_for_gpu"


def perceptron(batch, *, copied, allocator_name=CPU):
    """Two steps, whose inputs and labels are requested by no op."""
    weights = [(None, MIB)] * 7
    fed = [(None, KIB * batch)] * copied + [(None, 8 * batch)]
    tensors = [*fed, *((op, width * KIB * batch) for op, width in enumerate((4, 1, 1, 4)))]
    events = [(op, number, size, 0) for number, (op, size) in enumerate(weights)]
    for step in (1, 2):
        events += [(op, 10 + number, size, step) for number, (op, size) in enumerate(tensors)]
        events += [(None, 10 + number, 0, step) for number in range(len(tensors))]
    ops, ids, sizes, steps = zip(*events, strict=True)
    codes = np.array([-1 if op is None else op for op in ops], np.int32)
    return replace(
        bfckit.Trace.from_arrays(ids, sizes),
        op_name=Labels(codes, ("dense", "dense_1", "gradient_1", "gradient")),
        region_type=Labels(codes.clip(max=0), ("output",)),
        step_id=np.array(steps),
        allocator_name=allocator_name,
    )


def test_inputs_are_what_no_op_asks_for_and_a_step_gives_back():
    events = Events.of(perceptron(100, copied=True))
    assert events.size[events.is_input].tolist() == [100 * KIB, 800] * 2


def test_a_gpu_always_has_its_inputs():
    assert Events.of(perceptron(100, copied=True, allocator_name="GPU_0_bfc")).is_input is None


@pytest.mark.parametrize("copied", [False, True])
def test_the_safe_limit_holds_whether_or_not_the_inputs_are_copied(copied):
    for batch in range(1500, 6000, 250):
        limit = bfckit.fit(perceptron(batch, copied=copied)).safe_limit_bytes
        assert bfckit.replay(perceptron(batch, copied=not copied), limit=limit).fits, batch


@pytest.mark.parametrize("copied", [False, True])
def test_the_largest_batch_runs_whether_or_not_the_inputs_are_copied(copied):
    traces = {batch: perceptron(batch, copied=copied) for batch in (2500, 5000)}
    for limit in range(60 * MIB, 320 * MIB, 20 * MIB):
        batch = bfckit.fit(traces, limit=limit).largest_batch
        assert batch > 0
        assert bfckit.replay(perceptron(batch, copied=not copied), limit=limit).fits, limit // MIB
