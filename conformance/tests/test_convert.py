"""What `convert` writes, as judged by TensorFlow's classes and by Perfetto's schema."""

import lzma
from dataclasses import replace

import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, text_format
from tensorflow.core.protobuf.bfc_memory_map_pb2 import MemoryDump
from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace

import bfckit
from bfckit.model.labels import Labels
from conformance import CORPUS
from conformance.perfetto_schema import schema_bytes

every_release = pytest.mark.parametrize("release", ["tf2.15", "tf2.18", "tf2.22"])


@every_release
def test_a_dump_from_a_log_has_the_chunks_of_tensorflows_own(release, tmp_path):
    bfckit.convert(CORPUS / release / "fragmented.log", tmp_path / "out.pb")
    ours = MemoryDump.FromString((tmp_path / "out.pb").read_bytes())
    theirs = MemoryDump.FromString((CORPUS / release / "fragmented.dump").read_bytes())
    for chunk in theirs.chunk:
        chunk.ClearField("requested_size")  # A log does not have it.
    # A recent log rounds the peak to two decimals of its unit.
    assert ours.stats.peak_bytes_in_use == pytest.approx(theirs.stats.peak_bytes_in_use, abs=0.005 * 2**20)
    ours.stats.peak_bytes_in_use = theirs.stats.peak_bytes_in_use
    assert ours == theirs


@every_release
@pytest.mark.parametrize(("ending", "parse"), [("txtpb", text_format.Parse), ("json", json_format.Parse)])
def test_tensorflow_reads_the_text_and_the_json(release, ending, parse, tmp_path):
    source = CORPUS / release / "training.dump"
    bfckit.convert(source, tmp_path / f"out.{ending}")
    ours = parse((tmp_path / f"out.{ending}").read_text(), MemoryDump())
    assert ours == MemoryDump.FromString(source.read_bytes())


@pytest.fixture(scope="module")
def perfetto_trace():
    pool = descriptor_pool.DescriptorPool()
    pool.Add(descriptor_pb2.FileDescriptorProto.FromString(schema_bytes()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("perfetto.protos.Trace"))


def read_tracks(perfetto_trace, path):
    """The events of each (allocator, track). An id must be defined before its use, in its own sequence."""
    data = path.read_bytes()
    trace = perfetto_trace.FromString(data)
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == len(data)
    tracks, strings, events = {}, {}, {}
    for packet in trace.packet:
        sequence = packet.trusted_packet_sequence_id
        if packet.sequence_flags & packet.SEQ_INCREMENTAL_STATE_CLEARED:
            strings[sequence] = {}
        known = strings[sequence]
        for table, entries in packet.interned_data.ListFields():
            known[table.name] = {entry.iid: entry.ListFields()[-1][1] for entry in entries}
        if packet.HasField("track_descriptor"):
            assert tracks.setdefault(packet.track_descriptor.uuid, packet.track_descriptor).uuid
        if packet.HasField("track_event"):
            event, track = packet.track_event, tracks[packet.track_event.track_uuid]
            assert event.type == (event.TYPE_COUNTER if track.HasField("counter") else event.TYPE_INSTANT)
            value = event.counter_value if track.HasField("counter") else details(event, known)
            events.setdefault((tracks[track.parent_uuid].name, track.name), []).append(
                (packet.timestamp, value)
            )
    return events


def details(event, known):
    found = {"name": known["event_names"][event.name_iid]}
    for argument in event.debug_annotations:
        value = getattr(argument, argument.WhichOneof("value"))
        if argument.HasField("string_value_iid"):
            value = known["debug_annotation_string_values"][value].decode()
        found[known["debug_annotation_names"][argument.name_iid]] = value
    return found


@every_release
def test_perfettos_schema_finds_every_event_of_a_profile(release, perfetto_trace, tmp_path):
    source = CORPUS / release / "from_start.xplane.pb.xz"
    expected = []
    for plane in XSpace.FromString(lzma.decompress(source.read_bytes())).planes:
        for event in (event for line in plane.lines for event in line.events):
            stats = {
                plane.stat_metadata[stat.metadata_id].name: stat.ListFields()[-1][1] for stat in event.stats
            }
            if "addr" in stats:
                is_taken = plane.event_metadata[event.metadata_id].name == "MemoryAllocation"
                figures = (stats[name] for name in ("addr", "allocation_bytes", "bytes_allocated"))
                expected.append(("allocate" if is_taken else "free", *figures))

    bfckit.convert(source, tmp_path / "out.pftrace")
    events, in_use = read_tracks(perfetto_trace, tmp_path / "out.pftrace").values()
    found = [
        (event["name"], event["address"], event["allocated_size"], total)
        for (_, event), (_, total) in zip(events, in_use, strict=True)
    ]
    assert len(found) > 100
    assert sorted(found) == sorted(expected)
    assert [time for time, _ in events] == sorted(time for time, _ in in_use)


def test_perfettos_schema_reads_a_trace_with_no_clock(perfetto_trace, tmp_path):
    name = "é" * 200
    trace = replace(
        bfckit.Trace.from_arrays([1, 2, 1], [1000, 3000, 0]),
        op_name=Labels(np.array([0, -1, 0], np.int32), (name,)),
        address=np.array([2**64 - 1, 0, 2**64 - 1], np.uint64),
        allocator_name="pool",
    )
    bfckit.convert(trace, tmp_path / "out.pftrace")
    assert read_tracks(perfetto_trace, tmp_path / "out.pftrace") == {
        ("pool", "events"): [
            (0, {"name": "allocate", "address": 2**64 - 1, "size": 1000, "op_name": name}),
            (1000, {"name": "allocate", "address": 0, "size": 3000}),
            (2000, {"name": "free", "address": 2**64 - 1, "size": 0, "op_name": name}),
        ],
        ("pool", "in use"): [(0, 1000), (1000, 4000), (2000, 3000)],
    }
