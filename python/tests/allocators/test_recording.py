import dataclasses
from dataclasses import replace

import numpy as np
import pytest

import bfckit
from conformance import ROOT

from .support import BASE, MIB, free, take


def plain(trace):
    """The trace as lists, with labels spelled out."""
    values = {field.name: getattr(trace, field.name) for field in dataclasses.fields(trace)}
    return {
        name: [value[row] for row in range(len(trace))]
        if hasattr(value, "codes")
        else np.asarray(value).tolist()
        for name, value in values.items()
    }


def read_back(trace, folder):
    path = folder / "run.xplane.pb"
    path.write_bytes(trace.to_profile_bytes())
    return bfckit.read_trace(path)


@pytest.fixture
def recorder(simulated):
    recorder = bfckit.RecordingAllocator(simulated(MIB, name="pool"))
    with bfckit.annotate("load", step_id=3):
        first, _ = take(recorder, 1000, 10)
    with bfckit.annotate("123"):
        free(recorder, first)
    take(recorder, 600, 0)
    return recorder


def test_the_trace(recorder):
    trace = plain(recorder.trace())
    times = trace.pop("time_ps")
    assert times == sorted(times)
    assert 0 == times[0] < times[-1]
    assert {name: value for name, value in trace.items() if value is not None} == {
        "size": [1000, 10, 0, 600],
        "origin": [-1, -1, 0, -1],
        "address": [BASE, BASE + 1024, BASE, BASE],
        "requested_size": [1000, 10, 1000, 600],
        "allocated_size": [1024, 256, 1024, 1024],
        "in_use_bytes": [1024, 1280, 256, 1280],
        "lifetime_peak_bytes": [1024, 1280, 1280, 1280],
        "op_name": ["load", "load", "123", None],
        "step_id": [3, 3, 0, 0],
        "allocator_name": "pool",
        "limit_bytes": MIB,
        "failed_request_count": 0,
        "allow_growth": True,
        "garbage_collection": False,
        "fragmentation_fraction": 0.0,
    }


def test_no_limit_is_called_safe_after_a_failed_request(recorder, tmp_path):
    assert bfckit.fit(recorder.trace(), limit="1GiB").report.fit.is_limit_safe
    with pytest.raises(bfckit.OutOfMemoryError):
        take(recorder, MIB)
    trace = read_back(recorder.trace(), tmp_path)
    assert (len(trace), trace.failed_request_count) == (4, 1)
    result = bfckit.fit(trace, limit="1GiB")
    assert result.report.fit.is_limit_safe is False
    assert " safe." not in str(result)
    assert "To run in" not in str(result)
    assert str(bfckit.replay(trace)).startswith("What was recorded probably fits")
    for answer in (result, bfckit.replay(trace), bfckit.explain(trace)):
        assert "ran out of memory" in str(answer)


def test_fit_starts_from_options_that_the_addresses_do_not_show(tmp_path):
    def program(limit):
        pool = bfckit.BFCAllocator(limit, allow_growth=False, fragmentation_fraction=0.001)
        recorder = bfckit.RecordingAllocator(pool)
        # In a tight pool, only the fraction keeps the first request from taking it all.
        take(recorder, 30 * MIB, 10 * MIB)
        return recorder.trace()

    trace = read_back(program("1GiB"), tmp_path)
    assert bfckit.replay(trace, limit=40 * MIB).fits
    assert bfckit.fit(trace).report.fit.minimum_limit_bytes == 40 * MIB
    assert len(program(40 * MIB)) == 2


@pytest.mark.parametrize("value", [-1, 2, float("nan")])
def test_a_saved_option_that_is_impossible_is_refused(recorder, tmp_path, value):
    with pytest.raises(bfckit.InputError, match="impossible value for fragmentation_fraction"):
        read_back(replace(recorder.trace(), fragmentation_fraction=value), tmp_path)


def test_a_resize_that_does_without_a_new_chunk_is_no_failure():
    recorder = bfckit.RecordingAllocator(bfckit.BFCAllocator(MIB))
    with bfckit.numpy_allocator(recorder):
        array = np.empty(MIB, np.uint8)
    array.resize(10, refcheck=False)
    assert recorder.failed_requests == 0
    with pytest.raises(MemoryError):
        array.resize(2 * MIB, refcheck=False)
    assert recorder.failed_requests == 1


def test_an_empty_recording():
    assert len(bfckit.RecordingAllocator(bfckit.SystemAllocator()).trace()) == 0


def test_a_saved_recording_with_no_events_says_so(tmp_path):
    with pytest.raises(bfckit.InputError, match="no request was served"):
        read_back(bfckit.RecordingAllocator(bfckit.BFCAllocator(MIB)).trace(), tmp_path)


def test_a_saved_trace_reads_back_equal(recorder, tmp_path):
    trace = recorder.trace()
    assert plain(read_back(trace, tmp_path)) == plain(trace)


def test_tensorflows_profile_survives_being_saved_again(tmp_path):
    trace = bfckit.read_trace(ROOT / "conformance/corpus/tf2.22/mid_run.xplane.pb.xz")
    assert plain(read_back(trace, tmp_path)) == plain(trace)


def test_the_profile_has_the_form_that_xprof_needs(recorder):
    (plane,) = recorder.trace().to_xspace().planes
    assert plane.name == "/host:CPU"
    assert all(
        key == entry.id for key, entry in [*plane.stat_metadata.items(), *plane.event_metadata.items()]
    )
    event = plane.lines[0].events[0]
    stats = {plane.stat_metadata[stat.metadata_id].name: stat for stat in event.stats}
    assert plane.event_metadata[event.metadata_id].name == "MemoryAllocation"
    assert (stats["bytes_reserved"].int64_value, stats["bytes_available"].int64_value) == (0, MIB - 1024)


def test_a_trace_without_addresses_cannot_be_saved():
    with pytest.raises(bfckit.InputError, match="needs addresses"):
        bfckit.Trace.from_arrays([1], [1]).to_profile_bytes()


def test_a_numpy_program_replays_to_the_same_addresses():
    recorder = bfckit.RecordingAllocator(bfckit.BFCAllocator("1GiB"))
    with bfckit.numpy_allocator(recorder):
        for count in range(1, 30):
            matrix = np.ones((40 * count, 500))
            matrix = np.tanh(matrix + 1) * matrix
        trace = recorder.trace()
        assert len(recorder.trace()) == len(trace) > 200
    assert bfckit.replay(trace).addresses.tolist() == (trace.address * (trace.size > 0)).tolist()
    assert not bfckit.replay(trace, limit=int(trace.in_use_bytes.max()) // 2).fits


def test_a_recorder_stops_at_its_cap_and_says_so(simulated):
    recorder = bfckit.RecordingAllocator(simulated(), max_events=3)
    free(recorder, *take(recorder, 1, 2))
    with pytest.raises(bfckit.EventLimitError, match="max_events=3 and missed 1"):
        recorder.trace()
    take(recorder, 5)
    assert (recorder.trace(partial=True).size.tolist(), recorder.dropped_events) == ([1, 2, 0], 2)


def test_a_tracker_stops_at_its_cap_and_keeps_counting(simulated):
    tracker = bfckit.TrackingAllocator(simulated(), max_events=2)
    free(tracker, *take(tracker, 256, 512))
    for read in (tracker.get_current_records, tracker.to_memory_used, tracker.get_records_and_unref):
        with pytest.raises(bfckit.EventLimitError):
            read()
    assert tracker.get_sizes() == (768, 768, 0)
    assert [record.alloc_bytes for record in tracker.get_records_and_unref(partial=True)] == [256, 512]
