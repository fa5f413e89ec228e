from dataclasses import replace

import numpy as np
import pytest

import bfckit
from bfckit.analysis.fit.events import Events
from bfckit.analysis.fit.scaling import Scaling
from bfckit.model.labels import Labels

KIB, MIB = 1 << 10, 1 << 20


def job(batch, steps=2, *, named=True, extra=()):
    """Some sizes coincide at batch 16 or 32, so that size alone cannot match the requests."""
    weights = [("weights", 4 * MIB), ("weights", 2 * MIB), ("bias", 512)]
    activations = [
        ("conv", 128 * KIB * batch),
        ("conv", 64 * KIB * batch),
        ("dense", 100 * KIB * batch),
        ("workspace", MIB + 3 * KIB * batch),
        *extra,
    ]
    events = [(op, number, size) for number, (op, size) in enumerate(weights)]
    for _ in range(steps):
        events += [(op, -1 - number, size) for number, (op, size) in enumerate(activations)]
        events += [(op, -1 - number, 0) for number, (op, _) in enumerate(activations)]
    ops, ids, sizes = zip(*events, strict=True)
    names, codes = np.unique(ops, return_inverse=True)
    labels = Labels(codes.astype(np.int32), tuple(names.tolist())) if named else None
    trace = bfckit.Trace.from_arrays(np.array(ids) + 100, sizes)
    eager_steps = np.arange(len(trace))
    return replace(trace, op_name=labels, step_id=eager_steps, allocator_name="bfc_cpu_allocator_for_gpu")


def scaled(traces, batch, own_batch=None):
    events = {each: Events.of(trace) for each, trace in traces.items()}
    return Scaling(traces, events, own_batch or max(traces)).events_at(batch).size.tolist()


@pytest.mark.parametrize("batches", [(16, 32), (5, 7), (2, 16, 32)])
@pytest.mark.parametrize("wanted", [1, 20, 1000])
def test_each_request_is_scaled_by_its_own_line(batches, wanted):
    for own_batch in batches:
        assert (
            scaled({batch: job(batch) for batch in batches}, wanted, own_batch) == job(wanted).size.tolist()
        )


def test_a_request_that_the_other_run_lacks_is_scaled_with_the_batch():
    def longer(batch):
        return job(batch, extra=[("conv", 200 * KIB * batch)])

    assert scaled({5: job(5), 7: longer(7)}, 100) == longer(100).size.tolist()


def test_what_only_the_smaller_profile_shows_has_to_fit_too():
    def longer(batch):
        return job(batch, extra=[("another op", 200 * KIB * batch)])

    batch = bfckit.fit({16: longer(16), 32: job(32)}, limit="200MiB").largest_batch
    assert bfckit.replay(longer(batch), limit="200MiB").fits
    assert not bfckit.replay(longer(-(-6 * batch // 5)), limit="200MiB").fits


def test_profiles_need_neither_op_names_nor_equal_lengths():
    traces = {5: job(5, steps=3, named=False), 7: job(7, named=False)}
    assert scaled(traces, 500) == job(500).size.tolist()


def test_a_size_that_levels_off_follows_the_last_two_batches():
    def capped(batch):
        return job(batch, extra=[("scratch", min(batch, 10) * MIB)])

    assert scaled({batch: capped(batch) for batch in (4, 16, 32)}, 100) == capped(100).size.tolist()


@pytest.mark.parametrize("limit", ["30MiB", "200MiB", "16GiB"])
def test_the_largest_batch_fits_and_a_fifth_more_does_not(limit):
    result = bfckit.fit({16: job(16), 32: job(32)}, limit=limit)
    batch = result.largest_batch
    assert bfckit.replay(job(batch), limit=limit).fits
    assert not bfckit.replay(job(-(-6 * batch // 5)), limit=limit).fits
    assert (result.report.fit.largest_batch, list(result.report.fit.batches)) == (batch, [16, 32])
    assert ("has not been validated" in " ".join(str(result).split())) == (batch > 4 * 32)


def test_an_absurd_limit_is_refused():
    with pytest.raises(bfckit.OptionError, match="at most 16"):
        bfckit.fit({16: job(16), 32: job(32)}, limit="1EiB")


@pytest.mark.parametrize("limit", [0, "5MiB"])
def test_no_batch_fits_below_the_weights(limit):
    result = bfckit.fit({16: job(16), 32: job(32)}, limit=limit)
    assert result.report.fit.largest_batch == 0
    assert "Not even a batch of 1" in str(result)


def test_the_limit_defaults_to_the_recorded_one():
    traces = {batch: replace(job(batch), limit_bytes=200 * MIB) for batch in (16, 32)}
    assert bfckit.fit(traces).report == bfckit.fit(traces, limit="200MiB").report


def test_jobs_that_differ_in_more_than_the_batch_are_noticed():
    traces = {16: job(16), 32: job(32, extra=[("another layer", 40 * MIB)])}
    assert "differ in more than the batch" in bfckit.fit(traces, limit="100MiB").report.fit.assumptions[0]


def test_a_batch_below_the_recorded_ones_is_marked_as_not_validated():
    result = bfckit.fit({160: job(160), 320: job(320)}, limit="20MiB")
    assert 0 < result.largest_batch < 160
    assert result.report.fit.approximate
    assert "below the smallest recorded one" in " ".join(result.report.fit.assumptions)
