import json
import lzma
import shutil
from collections import Counter
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from bfckit import DeviceStepStats, InputError, RunMetadata, Trace, XSpace, explain, read_trace
from bfckit.model.labels import Labels
from bfckit.reporters.terminal.style import Style
from python.tests.readers.samples import corpus_files, event, profile

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus"
FROM_START, MID_RUN = (CORPUS / "tf2.22" / f"{name}.xplane.pb.xz" for name in ("from_start", "mid_run"))
HEALTHY = [*CORPUS.glob("tf*/*.xplane.pb.xz"), *CORPUS.glob("leak/healthy*")]


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    ("path", "expected"), corpus_files("from_start.xplane.pb.xz", "mid_run.xplane.pb.xz")
)
def test_figures_are_tensorflows(path, expected):
    result = explain(path)
    (usage,) = json.loads(result.report.to_json())["usage"]
    assert {name: usage[name] for name in expected} == {name: str(each) for name, each in expected.items()}
    assert usage["gap_count"] == "0"
    assert max(int(span["most_bytes"]) for span in usage["timeline"]) == expected["peak_bytes"]
    assert len(str(result).splitlines()) <= 32


def test_holders_are_those_of_a_plain_walk():
    trace, live = read_trace(FROM_START), {}
    for row in range(trace.in_use_bytes.argmax() + 1):
        if live.pop(trace.address[row], None) is None:
            live[trace.address[row]] = row
    (usage,) = explain(trace).report.usage
    for shares, names in [(usage.by_op, ["op_name"]), (usage.by_shape, ["shape", "data_type"])]:
        totals = Counter()
        for row in live.values():
            totals[tuple(getattr(trace, name)[row] for name in names)] += trace.allocated_size[row]
        assert [share.size_bytes for share in shares] == sorted(totals.values(), reverse=True)[:10]
        assert all(totals[tuple(getattr(each, name) for name in names)] == each.size_bytes for each in shares)
    assert usage.padding_bytes == sum(trace.allocated_size[row] - trace.size[row] for row in live.values())
    assert (usage.chunk_count, usage.unseen_bytes) == (len(live), 0)


def test_a_window_is_kept_apart_from_the_lifetime():
    events = [event(1, 4096, -512, 1024), event(2, 8192, 768, 1792, tf_op="new"), event(3, 8192, -768, 1024)]
    result = explain(profile([(*each[:2], {**each[2], "peak_bytes_in_use": 5120}) for each in events]))
    (usage,) = result.report.usage
    assert (usage.peak_bytes, usage.lifetime_peak_bytes) == (1792, 5120)
    assert (usage.initial_bytes, usage.unseen_bytes, usage.by_op[0].size_bytes) == (1536, 1024, 768)
    assert "The peak in this window was 1.75 KiB" in words(result)
    assert "so far is higher: 5.00 KiB" in words(result)


def test_a_dropped_free_is_reported_and_holds_nothing():
    result = explain(
        profile([event(1, 4096, 256, 256, tf_op="gone"), event(3, 4096, 512, 512, tf_op="kept")])
    )
    (usage,) = result.report.usage
    assert (usage.gap_count, usage.first_gap_event) == (1, 1)
    assert [holder.op_name for holder in usage.holders] == ["kept"]
    assert "Events were dropped" in words(result)


@pytest.mark.parametrize(
    ("name", "op"), [("leaking", "summary"), ("leaking_later", "summary"), ("leaking_eager", "Cumsum")]
)
def test_the_planted_leak_is_named(name, op):
    result = explain(CORPUS / "leak" / f"{name}.xplane.pb.xz")
    (usage,) = result.report.usage
    (leak,) = usage.steady_growth
    assert (leak.op_name, leak.shape, leak.bytes_per_step) == (op, "[64,512]", 64 * 512 * 4)
    assert usage.step_count == 12
    assert f"more of float32[64,512] {op}" in words(result)


@pytest.mark.parametrize("path", sorted(HEALTHY), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_healthy_run_raises_no_alarm_wherever_it_is_cut(path):
    trace = read_trace(path)
    for stop in range(len(trace), len(trace) // 4, -len(trace) // 16):
        columns = {field.name: getattr(trace, field.name) for field in fields(trace)}
        cut = {name: each[:stop] for name, each in columns.items() if isinstance(each, np.ndarray)}
        assert not explain(replace(trace, **cut)).report.usage[0].steady_growth, stop


def test_a_tensorboard_folder_leads_with_the_run_that_leaks(tmp_path):
    runs = {"a/1/host0": MID_RUN, "a/1/host1": FROM_START, "b/2/host0": CORPUS / "leak/leaking.xplane.pb.xz"}
    for name, source in runs.items():
        run, time, host = name.split("/")
        (folder := tmp_path / run / "plugins" / "profile" / time).mkdir(parents=True, exist_ok=True)
        (folder / f"{host}.xplane.pb").write_bytes(lzma.decompress(source.read_bytes()))
    result = explain(tmp_path)
    assert [Path(usage.source).name for usage in result.report.usage] == [
        f"host{number}.xplane.pb" for number in (0, 1, 0)
    ]
    assert result.report.lead_usage == 2
    assert len(result.traces) == 3
    assert "host1" in str(result)

    shutil.copy(CORPUS / "failures" / "leak" / "train.log", tmp_path)
    text = words(explain(tmp_path))
    assert text.startswith("This killed the job")
    assert "float32[64,512] summary" in text


@pytest.mark.parametrize(("path", "expected"), corpus_files("run_metadata.pb"))
def test_run_metadata(path, expected):
    message = RunMetadata.parse_from(path.read_bytes())
    result = explain(message)
    assert sum(map(len, result.traces)) == expected["allocation_record_count"]
    assert sum(trace.size.sum() for trace in result.traces) == expected["total_bytes"]
    nodes = [node for device in message.step_stats.dev_stats for node in device.node_stats]
    totals = [use.allocator_bytes_in_use for node in nodes for use in node.memory]
    assert set(totals) <= set(result.traces[0].in_use_bytes.tolist())
    assert result.report.usage[0].padding_bytes is None
    assert explain(path).report.usage[0].by_op == result.report.usage[0].by_op
    with pytest.raises(InputError, match="cut short at byte 2,000"):
        explain(path.read_bytes()[:2000])


@pytest.mark.parametrize(("message", "hint"), [(RunMetadata, "FULL_TRACE"), (XSpace, "host_tracer_level")])
def test_no_events_says_how_to_record_them(message, hint):
    with pytest.raises(InputError, match=hint):
        explain(message.new_builder().build())


def test_a_bare_trace_gives_what_it_has():
    result = explain(Trace.from_arrays([1, 2, 1, 3], [100, 2000, 0, 50]))
    (usage,) = result.report.usage
    assert (usage.peak_bytes, usage.peak_event, usage.final_bytes) == (2100, 1, 2050)
    assert [holder.size_bytes for holder in usage.holders] == [2000, 100]
    assert (usage.padding_bytes, usage.gap_count, usage.peak_seconds, usage.by_op) == (None, None, None, ())
    assert str(explain(Trace.from_arrays([], []))) == "The trace has no events."
    with pytest.raises(InputError, match="limit"):
        explain(Trace.from_arrays([1, 2, 3], [1 << 62] * 3))


@pytest.mark.parametrize("width", [20, 40, 100])
def test_names_stay_text_at_any_width(width):
    trace = replace(Trace.from_arrays([1], [9]), op_name=Labels(np.zeros(1, np.int32), ("\x1b[2J",)))
    lines = explain(trace).render(Style(width=width)).splitlines()
    assert all(line.isprintable() and len(line) <= width for line in lines)


def test_a_loop_inside_a_run_metadatas_one_step_is_no_leak():
    device = DeviceStepStats.new_builder()
    for turn in range(20):
        use = device.add_node_stats_builder().set_node_name("while/Tanh").add_memory_builder()
        use.add_allocation_records_builder().set_alloc_micros(turn).set_alloc_bytes(1 << 20)
    metadata = RunMetadata.new_builder()
    metadata.get_step_stats_builder().add_dev_stats(device)
    (usage,) = explain(metadata.build()).report.usage
    assert (usage.peak_bytes, usage.step_count, len(usage.steady_growth)) == (20 << 20, None, 0)
