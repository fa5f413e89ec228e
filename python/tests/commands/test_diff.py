import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bfckit import BFCAllocator, BfckitError, Trace, VirtualMemory, diff, read_heap
from bfckit.cli import main
from bfckit.model.labels import Labels
from python.tests.readers.samples import event, profile

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus"
LATEST = CORPUS / "tf2.22"
HEALTHY, LEAKING = (CORPUS / "leak" / f"{name}.xplane.pb.xz" for name in ("healthy", "leaking"))
KINDS = [
    LATEST / name for name in ("training.dump", "training.log", "mid_run.xplane.pb.xz", "run_metadata.pb")
]


def test_two_heaps():
    allocator = BFCAllocator("1GiB", sub_allocator=VirtualMemory(), allow_growth=False)
    gone = allocator.allocate_raw(64, 1 << 20)
    before = allocator.heap()
    allocator.deallocate_raw(gone)
    for size in (5000, 5000, 5000, 4096, 256):
        allocator.allocate_raw(64, size)
    result = diff(before, allocator.heap())
    assert [
        (each.size_class_bytes, each.growth_bytes, each.size_bytes, each.size_count_growth)
        for each in result.report.diff.by_size_class
    ] == [(4096, 3 * 5120 + 4096, 5120, 3), (256, 256, 256, 1), (1 << 20, -(1 << 20), 1 << 20, -1)]
    assert result.growth_bytes == 3 * 5120 + 4096 + 256 - (1 << 20)
    assert "shrank" in str(result)


@pytest.mark.parametrize(("suffix", "op"), [("", "summary"), ("_eager", "Cumsum")])
@pytest.mark.parametrize("at", ["peak", "end"])
def test_the_planted_leak_comes_first(capsys, suffix, op, at):
    paths = [str(CORPUS / "leak" / f"{name}{suffix}.xplane.pb.xz") for name in ("healthy", "leaking")]
    assert main(["diff", *paths, "--json", "--at", at]) == 0
    report = json.loads(capsys.readouterr().out)["diff"]
    assert report["by_op"][0]["op_name"] == report["steady_growth"][0]["op_name"] == op
    assert report["by_size_class"][0]["size_bytes"] == str(64 * 512 * 4)
    if at == "end":
        assert report["by_op"][0]["after_count"] == "12"


def test_a_later_window_still_names_the_leak():
    result = diff(LEAKING, CORPUS / "leak" / "leaking_later.xplane.pb.xz")
    assert result.report.diff.steady_growth[0].op_name == "summary"
    assert "B starts mid-run" in str(result)


@pytest.mark.parametrize("after", KINDS, ids=lambda path: path.name)
@pytest.mark.parametrize("before", KINDS, ids=lambda path: path.name)
def test_any_mix_adds_up(before, after):
    result = diff(before, after)
    report = result.report.diff
    itemised = report.growth_bytes - report.after.unseen_bytes + report.before.unseen_bytes
    assert sum(change.growth_bytes for change in report.by_size_class) == itemised
    assert not report.by_op or sum(change.growth_bytes for change in report.by_op) == itemised
    assert str(result).startswith("Nothing grew") or before != after


def test_a_log_and_its_dump_agree():
    result = diff(LATEST / "fragmented.log", read_heap(LATEST / "fragmented.dump"))
    assert (result.growth_bytes, result.report.diff.by_size_class) == (0, ())


def test_the_allocator_that_changed_most_is_chosen():
    def two(size):
        return profile(
            [event(1, 256, 9984, 9984, allocator_name="a"), event(2, 256, size, size, allocator_name="b")]
        )

    assert diff(two(256), two(768)).growth_bytes == 512
    assert diff(two(256), two(768), allocator_name="a").growth_bytes == 0


def test_empty_traces():
    empty = Trace.from_arrays([], [])
    assert diff(empty, empty, at="end").growth_bytes == 0
    assert diff(empty, replace(Trace.from_arrays([1], [7]), allocator_name="x")).growth_bytes == 7


@pytest.mark.parametrize(
    ("before", "options", "message"),
    [
        (CORPUS / "leak", {}, "holds 5 profiles; choose one"),
        (CORPUS / "failures" / "exception.txt", {}, "no whole list of chunks"),
        ("epoch 1\nepoch 2\n", {}, "the first argument has no memory failure"),
        (HEALTHY, {"allocator_name": "GPU_0_bfc"}, "no allocator named 'GPU_0_bfc'"),
        (HEALTHY, {"at": "start"}, "not at 'start'"),
        ("missing.dump", {}, "does not exist"),
    ],
)
def test_what_cannot_be_compared_is_named(before, options, message):
    with pytest.raises(BfckitError, match=message):
        diff(before, LEAKING, **options)


def test_the_rest_counts_the_ops_that_the_report_leaves_out():
    def one_mib_each(op_count):
        ops = Labels(np.arange(op_count, dtype=np.int32), tuple(f"op{op}" for op in range(op_count)))
        return replace(Trace.from_arrays(range(op_count), [1 << 20] * op_count), op_name=ops)

    assert "+794.00 MiB in at least 495 others" in str(diff(one_mib_each(1), one_mib_each(800)))
