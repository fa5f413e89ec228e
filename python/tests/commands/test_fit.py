import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bfckit
from bfckit.cli import main
from bfckit.model.labels import Labels

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus"
FROM_START, MID_RUN = (CORPUS / "tf2.22" / f"{name}.xplane.pb.xz" for name in ("from_start", "mid_run"))
MIB = 1 << 20


def words(result):
    return " ".join(str(result).split())


def churn(seed, unit=MIB):
    choices, live, events = random.Random(seed), [], []
    for name in range(60):
        live.append(name)
        events.append((name, choices.randint(1, 9) * unit))
        if len(live) > 5:
            events.append((live.pop(choices.randrange(len(live))), 0))
    return bfckit.Trace.from_arrays(*zip(*events, strict=True))


def test_the_minimum_is_the_first_limit_that_fits_even_where_larger_ones_fail():
    uneven = 0
    for seed in range(25):
        trace = churn(seed)
        fits = {mib * MIB: bfckit.replay(trace, limit=mib * MIB).fits for mib in range(1, 130)}
        result = bfckit.fit(trace)
        minimum, safe = result.minimum_limit_bytes, result.safe_limit_bytes
        assert minimum == min(limit for limit in fits if fits[limit])
        assert minimum < safe
        assert all(fits[limit] for limit in fits if safe <= limit <= 1.08 * safe)
        (recorded,) = (choice for choice in result.choices if choice.is_recorded)
        assert {fits[limit] for limit in recorded.fitting_limit_bytes} == {True}
        assert not any(fits[limit] for limit in recorded.failing_limit_bytes)
        if max(recorded.failing_limit_bytes, default=0) > minimum:
            uneven += 1
            assert "fails at some larger limits" in words(result)
    assert uneven


def test_a_large_minimum_is_exact_to_one_mib():
    trace = bfckit.Trace.from_arrays([1, 2], [20_000 * MIB, 7 * MIB])
    trace = replace(trace, allocator_name="GPU_0_bfc")
    # The first request takes the whole pool unless it leaves a tail of 128 MiB.
    assert bfckit.fit(trace).minimum_limit_bytes == 20_128 * MIB


def test_the_floor_is_the_most_that_is_asked_for_at_once():
    trace = bfckit.Trace.from_arrays([1, 2, 1, 3], [1000, 5 * MIB, 0, 300])
    assert bfckit.fit(trace).report.fit.floor_bytes == 1024 + 5 * MIB


@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/from_start*")), ids=lambda path: path.parent.name)
def test_a_real_profile_on_the_cpu(path):
    result = bfckit.fit(path)
    minimum, safe = result.minimum_limit_bytes, result.safe_limit_bytes
    assert [bfckit.replay(path, limit=limit).fits for limit in (minimum - MIB, minimum, safe)] == [0, 1, 1]
    assert [choice.lines for choice in result.choices] == [
        (f"export TF_CPU_BFC_MEM_LIMIT_IN_MB={safe // MIB}",)
    ]
    assert (result.report.fit.approximate, list(result.report.fit.assumptions)) == (False, [])
    assert result.largest_batch is result.report.fit.largest_batch is None
    assert result.report == bfckit.fit(path).report


@pytest.mark.parametrize(("tensor_mib", "room_mib"), [(5, 10), (12, 14)], ids=["two tensors", "12%"])
def test_the_safe_limit_has_room_for_stray_tensors(tensor_mib, room_mib):
    sizes = np.array([tensor_mib, 0, 112]) * MIB
    trace = replace(bfckit.Trace.from_arrays([1, 1, 2], sizes), allocator_name="GPU_0_bfc")
    result = bfckit.fit(trace)
    assert result.minimum_limit_bytes == 112 * MIB
    assert result.safe_limit_bytes // MIB - 112 in (room_mib, room_mib + 1)


def test_a_given_limit_is_judged():
    trace = churn(1)
    plain = bfckit.fit(trace)
    for limit, figures, verdict in (
        (plain.minimum_limit_bytes - MIB, (False, False), "is not enough"),
        (plain.minimum_limit_bytes, (True, False), "too tight"),
        (plain.safe_limit_bytes, (True, True), "is enough"),
    ):
        result = bfckit.fit(trace, limit=limit)
        assert (result.report.fit.fits_limit, result.report.fit.is_limit_safe) == figures
        assert verdict in words(result)


def test_a_mid_run_profile_is_an_estimate_and_keeps_room_for_the_earlier_peak():
    trace = bfckit.read_trace(MID_RUN)
    result = bfckit.fit(replace(trace, lifetime_peak_bytes=np.full(len(trace), 100 * MIB)))
    assert result.minimum_limit_bytes == 100 * MIB < result.safe_limit_bytes
    assert result.report.fit.approximate
    assert "starts mid-run have not been validated" in words(result)


def test_a_run_near_its_limit_may_have_been_cut_short():
    assert "If it ran out" in words(bfckit.fit(replace(churn(0), limit_bytes=40 * MIB)))


def padded(allocator_name, *, is_tensorflow):
    """A chunk of 9 MiB takes all of a 16 MiB hole, and leaves no room there for one of 7 MiB."""
    trace = bfckit.Trace.from_arrays([1, 2, 1, 3, 4], [16 * MIB, MIB, 0, 9 * MIB, 7 * MIB])
    kinds = Labels(np.zeros(len(trace), np.int32), ("output",)) if is_tensorflow else None
    return replace(trace, allocator_name=allocator_name, region_type=kinds)


def test_on_a_gpu_the_setting_that_ends_the_padding_comes_first():
    result = bfckit.fit(padded("GPU_0_bfc", is_tensorflow=True))
    best = result.choices[0]
    assert len(result.choices) == 6
    assert (best.settings.allow_growth, best.settings.fragmentation_fraction) == (False, 0.001)
    assert best.minimum_limit_bytes == 17 * MIB
    assert best.saved_bytes == result.safe_limit_bytes - best.safe_limit_bytes > 0
    assert "options.internal_fragmentation_fraction = 0.001" in best.lines
    assert "scratch memory" in words(result)
    for choice in result.choices:
        options = {name: value for name, value in vars(choice.settings).items() if name != "limit_bytes"}
        for limit, fits in ((choice.minimum_limit_bytes, True), (choice.minimum_limit_bytes - MIB, False)):
            assert bfckit.replay(result.traces[0], limit=limit, **options).fits is fits


def test_a_gpu_that_may_be_jaxs_is_offered_only_growth():
    choices = bfckit.fit(padded("GPU_0_bfc", is_tensorflow=False)).choices
    (other,) = (choice for choice in choices if not choice.is_recorded)
    assert other.lines[0].startswith("export XLA_PYTHON_CLIENT_PREALLOCATE=false")


def test_the_line_for_bfckits_own_allocator_makes_one_that_fits():
    trace = padded(None, is_tensorflow=False)
    for choice in bfckit.fit(trace).choices:
        with eval(choice.lines[0]) as allocator:
            assert allocator.memory_limit == choice.safe_limit_bytes
            assert bfckit.replay(trace, allocator).fits


def test_progress_rises_to_the_whole():
    calls = []
    bfckit.fit(churn(0), progress=lambda done, total: calls.append(done / total))
    assert calls == sorted(calls)
    assert calls[0] < 0.1
    assert calls[-1] == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (bfckit.Trace.from_arrays([], []), "no requests"),
        (bfckit.Trace.from_arrays(range(8), [1 << 62] * 8), "which is the limit"),
        ([churn(0), churn(1)], "by batch"),
        ({4: churn(0)}, "two or more"),
        ({0: churn(0), 4: churn(0)}, "from 1 to"),
        ({"2": churn(0), 4: churn(0)}, "whole number"),
        ({2: churn(0), 4: churn(0, 2 * MIB)}, "record no limit"),
        ({2: churn(0), 4: replace(churn(0), limit_bytes=MIB)}, "needs no more memory"),
        ({2: churn(0), 4: replace(churn(0), allocator_name="other")}, "different allocators"),
    ],
)
def test_bad_input_names_its_cause(source, message):
    with pytest.raises(bfckit.BfckitError, match=message):
        bfckit.fit(source)


def test_the_command_prints_json(capsys):
    assert main(["fit", str(FROM_START), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["fit"]
    assert not bfckit.replay(FROM_START, limit=int(figures["minimum_limit_bytes"]) - MIB).fits
    assert bfckit.replay(FROM_START, limit=int(figures["safe_limit_bytes"])).fits


def test_the_command_takes_a_file_that_is_named_like_a_batch(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("32=a").write_bytes(FROM_START.read_bytes())
    assert main(["fit", "32=a"]) == 0
    assert "is safe" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a", "b"], "'a' has no batch"),
        (["8=a", "08=b"], "batch 8 is given twice"),
        ([f"8={FROM_START}"], "two or more"),
        ([f"8={FROM_START}", f"16={FROM_START}"], "batch 16 needs no more memory than that of batch 8"),
    ],
)
def test_the_command_refuses_bad_batches(arguments, message, capsys):
    assert main(["fit", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_no_limit_is_called_safe_for_a_job_that_leaks():
    leaking, healthy = (
        bfckit.fit(CORPUS / "leak" / f"{name}.xplane.pb.xz", limit="64MiB") for name in ("leaking", "healthy")
    )
    assert (healthy.report.fit.is_limit_safe, "leak" in words(healthy)) == (True, False)
    assert (leaking.report.fit.is_limit_safe, leaking.report.fit.approximate) == (False, True)
    assert "is safe" not in words(leaking)
    assert words(leaking).count("128.00 KiB a step, most of all in summary") == 1


def test_onednns_pool_gets_its_own_setting_and_caveat():
    trace = replace(churn(0), allocator_name="mklcpu")
    result = bfckit.fit(trace)
    assert result.choices[0].lines == (f"export TF_MKL_ALLOC_MAX_BYTES={result.safe_limit_bytes}",)
    assert "under 256 KiB" in words(result)
    assert "BFCAllocator" not in words(bfckit.replay(trace, limit="10MiB"))
