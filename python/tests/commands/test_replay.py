import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bfckit._core.errors import OptionError
from bfckit._core.virtual_memory import VirtualMemory
from bfckit._generated.report_v1 import Cause
from bfckit.allocators.bfc import BFCAllocator
from bfckit.allocators.system import SystemAllocator
from bfckit.allocators.tracking import TrackingAllocator
from bfckit.commands.replay import replay
from bfckit.model.labels import Labels
from bfckit.model.trace import Trace
from bfckit.readers import read_trace

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus"
FROM_START = CORPUS / "tf2.22" / "from_start.xplane.pb.xz"
MIB = 1 << 20


def simulated(limit, **options):
    return BFCAllocator(
        memory_limit=limit, **{"sub_allocator": VirtualMemory(), "allow_growth": False, **options}
    )


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/from_start*")), ids=lambda path: path.parent.name)
def test_every_address_is_tensorflows(path):
    expected = json.loads(path.with_name("manifest.json").read_text())["files"][path.name]["expected"]
    result = replay(path)
    figures, trace = result.report.replay, result.trace
    assert result.fits
    assert result.addresses.tolist() == (trace.address * (trace.size > 0)).tolist()
    assert figures.matched_addresses == figures.allocation_count == expected["allocation_count"]
    assert figures.peak_bytes == expected["peak_bytes"]
    assert (figures.settings.limit_bytes, figures.settings.allow_growth) == (expected["limit_bytes"], True)
    assert (figures.approximate, list(figures.assumptions)) == (False, [])
    assert "(100%)" in words(result)


def test_a_wrong_address_is_counted_and_makes_the_answer_an_estimate():
    trace = read_trace(FROM_START)
    address = trace.address.copy()
    address[np.flatnonzero(trace.size)[-1]] += np.uint64(256)
    figures = replay(replace(trace, address=address)).report.replay
    assert figures.matched_addresses == trace.allocation_count - 1
    assert figures.approximate


def test_missing_events_are_reported():
    trace = read_trace(FROM_START)
    in_use = trace.in_use_bytes + MIB * (np.arange(len(trace)) > 100)
    assert "do not add up at 1 of the events" in words(replay(replace(trace, in_use_bytes=in_use)))


def test_a_failure_has_its_request_its_op_and_its_heap():
    trace = Trace.from_arrays([1, 2, 3, 1, 4, 5], [MIB, MIB, MIB, 0, 2 * MIB - 1, 256])
    trace = replace(trace, op_name=Labels(np.array([-1, -1, -1, -1, 0, -1], dtype=np.int32), ("MatMul",)))
    result = replay(trace, limit="4.5MiB", allow_growth=False, fragmentation_fraction=0.01)
    figures, (incident,) = result.report.replay, result.report.incidents
    assert not result.fits
    assert (result.addresses != 0).tolist() == [True, True, True, False, False, False]
    assert (figures.first_failure_event, figures.allocation_count, figures.failure_count) == (4, 4, 1)
    assert (incident.requested_bytes, incident.op_name) == (2 * MIB, "MatMul")
    assert (incident.in_use_bytes, incident.largest_free_bytes) == (2 * MIB, 3 * MIB // 2)
    assert incident.cause == Cause.CAUSE_FRAGMENTATION
    assert "does not fit in 4.50 MiB" in words(result)
    assert "A request for 2.00 MiB by MatMul failed" in words(result)


def test_keep_going_counts_every_failure_and_explains_the_first():
    trace = Trace.from_arrays([1, 2, 1, 2, 3, 4, 5], [2 * MIB, 3 * MIB, 0, 0, 4 * MIB, 256, 3 * MIB])
    result = replay(trace, simulated(4 * MIB), keep_going=True)
    figures, (incident,) = result.report.replay, result.report.incidents
    assert (result.addresses != 0).tolist() == [True, False, False, False, True, False, False]
    assert (figures.allocation_count, figures.failure_count) == (5, 3)
    assert (incident.requested_bytes, incident.in_use_bytes, incident.occurrences) == (3 * MIB, 2 * MIB, 2)


def test_the_result_outlives_later_use_of_the_allocator():
    allocator = simulated(4 * MIB)
    result = replay(Trace.from_arrays([1, 2], [MIB, 4 * MIB]), allocator)
    allocator.allocate_raw(64, 3 * MIB)
    with pytest.raises(MemoryError):
        allocator.allocate_raw(64, 256)
    allocator.close()
    assert result.report.replay.peak_bytes == result.report.incidents[0].in_use_bytes == MIB


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"allow_growth": False}, [MIB, 3 * MIB, 0, 2 * MIB]),
        ({"allow_growth": True}, [MIB, 3 * MIB, 0, 5 * MIB]),
        ({"allow_growth": True, "garbage_collection": True}, [MIB, 7 * MIB, 0, 13 * MIB]),
        ({"allow_growth": False, "fragmentation_fraction": 0.001}, [9 * MIB, 4 * MIB, 0, 3 * MIB]),
    ],
)
def test_recorded_settings_are_found(options, sizes):
    trace = Trace.from_arrays([1, 2, 2, 3], sizes)
    descending = VirtualMemory(regions=[(region << 30, 1 << 30) for region in (9, 5, 7, 2)])
    recording = replay(trace, simulated(16 * MIB, sub_allocator=descending, **options))
    assert recording.fits
    allocated = np.array([sizes[0], sizes[1], sizes[1], sizes[3]])
    result = replay(
        replace(trace, address=recording.addresses, allocated_size=allocated, limit_bytes=16 * MIB)
    )
    found = result.report.replay.recorded_settings
    assert result.addresses.tolist() == recording.addresses.tolist()
    assert found.allow_growth == options["allow_growth"]
    assert found.garbage_collection == options.get("garbage_collection")
    assert (found.fragmentation_fraction is not None) == ("fragmentation_fraction" in options)


def test_addresses_that_garbage_collection_reused_are_no_obstacle_to_other_settings():
    trace = Trace.from_arrays([1, 2, 2, 3], [MIB, 7 * MIB, 0, 13 * MIB])
    reusing = VirtualMemory(regions=[(region << 30, 1 << 30) for region in (9, 5, 5)])
    allocator = simulated(16 * MIB, sub_allocator=reusing, allow_growth=True, garbage_collection=True)
    trace = replace(trace, address=replay(trace, allocator).addresses, limit_bytes=16 * MIB)
    assert replay(trace).report.replay.matched_addresses == 3
    roomy = replay(trace, limit="1GiB").addresses
    assert roomy[1] == 5 << 30 != roomy[3]


def test_any_allocator_can_replay():
    trace = Trace.from_arrays([1, 1], [2 * MIB, 0])
    assert "The run fits." in words(replay(trace, SystemAllocator()))
    result = replay(trace, TrackingAllocator(simulated(MIB)))
    assert "does not fit in 1.00 MiB: it fails at event 1 of 2" in words(result)
    assert result.report.replay.first_failure_bytes == 2 * MIB
    (incident,) = result.report.incidents
    assert (incident.requested_bytes, incident.cause) == (2 * MIB, Cause.CAUSE_REQUEST_EXCEEDS_LIMIT)
    assert result.heaps[0].limit_bytes == MIB


def test_a_failure_names_its_holders_and_gives_advice():
    trace = Trace.from_arrays([1, 2, 1, 3, 4], [MIB, 2 * MIB, 0, MIB // 2, 4 * MIB])
    ops = Labels(np.array([0, 1, -1, 2, 3], np.int32), ("freed", "weights", "batch", "last"))
    result = replay(replace(trace, op_name=ops, allocator_name="GPU_0_bfc"), limit=4 * MIB)
    (incident,) = result.report.incidents
    assert incident.op_name == "last"
    assert [(each.op_name, each.requested_bytes) for each in incident.holders] == [
        ("weights", 2 * MIB),
        ("batch", MIB // 2),
    ]
    assert "What to change" in words(result)


def test_counts_have_separators():
    trace = Trace.from_arrays(range(3000), [2 * MIB] * 3000)
    assert "3,000 requests, 3,000 failed" in words(replay(trace, limit=MIB, keep_going=True))


def test_spatial_partitioning_takes_one_region():
    result = replay(FROM_START, limit=64 * MIB, enable_spatial_partitioning=True)
    assert result.report.replay.settings.enable_spatial_partitioning
    assert result.report.replay.pool_bytes == 64 * MIB


def test_a_trace_without_addresses_or_limit_says_so():
    result = replay(Trace.from_arrays([1, 1], [1000, 0]))
    assert result.fits
    assert result.report.replay.matched_addresses is None
    assert "records no limit" in words(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"allocator": simulated(MIB), "limit": MIB}, "either an allocator or options"),
        ({"allocator": "1GiB"}, "use limit="),
        ({"limit": "plenty"}, "not a size"),
        ({"allocator_name": "GPU_7_bfc"}, "GPU_7_bfc"),
    ],
)
def test_bad_options_are_named(arguments, message):
    with pytest.raises(OptionError, match=message):
        replay(Trace.from_arrays([1], [256]), **arguments)


def test_a_trace_with_no_limit_is_not_said_to_fit():
    text = str(replay(Trace.from_arrays([1], [1000])))
    assert text.startswith("There is no limit")
    assert "EiB" not in text
