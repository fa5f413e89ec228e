import csv
import gzip
import io
import itertools
import json
import lzma
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from google.protobuf.json_format import MessageToJson
from hypothesis import given, settings
from hypothesis import strategies as st

import bfckit
from bfckit.model.labels import Labels
from bfckit.readers.printed_text import parse_printed
from conformance import CORPUS

LATEST = CORPUS / "tf2.22"
DUMP, LOG = LATEST / "fragmented.dump", LATEST / "fragmented.log"
PROFILE = LATEST / "from_start.xplane.pb.xz"
PARSERS = {"pb": "parse_from", "txtpb": "parse_text", "json": "parse_json"}


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "bfckit", "convert", *arguments], capture_output=True, **options
    )


def small_profile():
    return bfckit.Trace.from_arrays([1, 2, 1], [1000, 3000, 0])


@pytest.mark.parametrize(("first", "second"), list(itertools.product(PARSERS, repeat=2)))
def test_a_dump_goes_in_every_direction(tmp_path, first, second):
    bfckit.convert(DUMP, tmp_path / f"a.{first}")
    bfckit.convert(tmp_path / f"a.{first}", tmp_path / f"b.{second}")
    parse = getattr(bfckit.MemoryDump, PARSERS[second])
    assert parse((tmp_path / f"b.{second}").read_bytes()) == bfckit.MemoryDump.parse_from(DUMP.read_bytes())


def test_json_in_blocks_is_what_protobuf_prints(tmp_path, monkeypatch):
    monkeypatch.setattr("bfckit.reporters.exports.forms._PIECES_IN_A_BLOCK", 7)
    bfckit.convert(DUMP, tmp_path / "a.json")
    dump = bfckit.MemoryDump.parse_from(DUMP.read_bytes()).to_protobuf()
    assert (tmp_path / "a.json").read_text() == MessageToJson(dump, preserving_proto_field_name=True) + "\n"


def test_an_earlier_output_is_replaced(tmp_path):
    (tmp_path / "heap.json").write_text("old")
    bfckit.convert(DUMP, tmp_path / "heap.json")
    assert json.loads((tmp_path / "heap.json").read_text())["chunk"]


def test_a_profile_comes_back_from_text(tmp_path):
    bfckit.convert(PROFILE, tmp_path / "a.txtpb.gz")
    assert gzip.decompress((tmp_path / "a.txtpb.gz").read_bytes()).startswith(b"planes {")
    bfckit.convert(tmp_path / "a.txtpb.gz", tmp_path / "b.xplane.pb")
    parse = bfckit.XSpace.parse_from
    assert parse((tmp_path / "b.xplane.pb").read_bytes()) == parse(lzma.decompress(PROFILE.read_bytes()))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.text(), st.floats(), st.binary(), st.integers(0, 2**64 - 1), st.sampled_from(list(PARSERS)))
def test_no_value_changes_on_the_way(tmp_path_factory, name, real, data, number, ending):
    plane = bfckit.XPlane.new_builder().set_name(name)
    plane.add_stats_builder().set_double_value(real)
    plane.add_stats_builder().set_bytes_value(data)
    plane.add_stats_builder().set_uint64_value(number)
    folder = tmp_path_factory.mktemp("values")
    bfckit.convert(plane, folder / f"a.{ending}")
    bfckit.convert(folder / f"a.{ending}", folder / "b.pb", message="XPlane")
    assert bfckit.XPlane.parse_from((folder / "b.pb").read_bytes()) == plane.build()


def test_our_own_text_takes_the_fast_way(tmp_path):
    bfckit.convert(PROFILE, tmp_path / "out.txtpb")
    profile = bfckit.XSpace.parse_from(lzma.decompress(PROFILE.read_bytes()))
    assert parse_printed(bfckit.XSpace, (tmp_path / "out.txtpb").read_bytes()) == profile


@pytest.mark.parametrize(
    "body", ["size: 1\n  size: 2", "size: 1_0", f"size: {2**64 + 1}", "address: -1", "size {\n  }", "}"]
)
def test_the_fast_way_takes_nothing_that_does_not_print_the_same(body):
    assert parse_printed(bfckit.MemoryDump, f"chunk {{\n  {body}\n}}\n".encode()) is None


def test_a_report_is_known_by_its_fields(tmp_path):
    report = bfckit.explain(LOG).report
    bfckit.convert(report.to_json().encode(), tmp_path / "report.txtpb")
    assert bfckit.Report.parse_text((tmp_path / "report.txtpb").read_text()) == report


@pytest.mark.parametrize("ending", ["txtpb", "json"])
def test_a_conversion_that_would_drop_a_field_is_refused(tmp_path, ending):
    with pytest.raises(bfckit.InputError, match="would drop field"):
        bfckit.convert(LATEST / "run_metadata.pb", tmp_path / f"out.{ending}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ['# saved\r\nallocator_name: "é"\r\n', '\r\n{"allocatorName": "é"}\r\n'])
def test_text_as_windows_saves_it_is_read(tmp_path, text, encoding):
    bfckit.convert(text.encode(encoding), tmp_path / "out.pb")
    assert (tmp_path / "out.pb").read_bytes() == b"\n\x02\xc3\xa9"


@pytest.mark.parametrize(
    ("source", "name", "options", "problem"),
    [
        (DUMP, "out.xyz", {}, "does not tell its format"),
        (DUMP, "out", {"to": "xml"}, "no format 'xml'"),
        (DUMP, "out.pftrace", {}, "a heap is one moment"),
        (DUMP, "out.json", {"message": "Dump"}, "no message named 'Dump'"),
        (DUMP, "out.json", {"allocator_name": "a"}, "--allocator chooses"),
        (DUMP, "out.json", {"incident": 1}, "--incident chooses"),
        (PROFILE, "out.csv", {"allocator_name": "a"}, "no allocator named 'a'"),
        (LOG, "out.pb", {"incident": 9}, "no heap for incident 9"),
        (b"", "out.pb", {}, "is empty"),
        (b"hello\n", "out.pb", {}, "has no memory failure"),
        (b"hi", "out.pb", {"message": "MemChunk"}, "not a valid MemChunk in text format"),
        (b"size: 5\n", "out.pb", {}, "name its message"),
        (b'{"chunk": [{"sise": 1}]}', "out.pb", {}, "^the data is not a valid MemoryDump in JSON.*sise"),
        (b"chunk { size: 1", "out.pb", {}, "not a valid MemoryDump in text format"),
        (b"\x1a\x04\x08\x01\x10\x02", "out.json", {}, "cut short before its stats"),
        (b'{"notes": ["a"]}', "out.csv", {}, "a Report holds no heap"),
    ],
)
def test_what_cannot_be_done_is_named(tmp_path, source, name, options, problem):
    with pytest.raises(bfckit.BfckitError, match=problem):
        bfckit.convert(source, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_a_log_with_two_heaps_needs_a_choice(tmp_path):
    logs = [CORPUS / "failures" / name / "train.log" for name in ("full", "padding")]
    both = b"usage: train.py\n" + b"".join(log.read_bytes() for log in logs)
    with pytest.raises(bfckit.InputError, match=r"has 2 heaps; choose with --incident: 1 is .*; 2 is "):
        bfckit.convert(both, tmp_path / "out.pb")
    bfckit.convert(both, tmp_path / "out.pb", incident=2)
    (dump,) = logs[1].parent.glob("dump_*")
    assert bfckit.read_heap(tmp_path / "out.pb").size.tolist() == bfckit.read_heap(dump).size.tolist()


def test_csv_has_a_row_for_each_chunk(tmp_path):
    bfckit.convert(DUMP, tmp_path / "out.csv")
    chunks = bfckit.MemoryDump.parse_from(DUMP.read_bytes()).chunk
    assert [(row["address"], int(row["size"]), row["in_use"]) for row in rows(tmp_path / "out.csv")] == [
        (hex(chunk.address), chunk.size, json.dumps(chunk.in_use)) for chunk in chunks
    ]


def test_csv_keeps_every_digit(tmp_path):
    trace = replace(
        small_profile(),
        address=np.array([2**64 - 1, 0, 255], np.uint64),
        step_id=np.array([-(2**63), 2**63 - 1, 0]),
        fragmentation=np.array([0.1, np.nan, 1 / 3]),
    )
    bfckit.convert(trace, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "allocator_name,event,size,origin,address,fragmentation,step_id",
        ",0,1000,-1,0xffffffffffffffff,0.1,-9223372036854775808",
        ",1,3000,-1,0x0,,9223372036854775807",
        ",2,0,0,0xff,0.3333333333333333,0",
    ]


@pytest.mark.parametrize(
    ("name", "is_marked"),
    [
        *((name, True) for name in ["=1+1", "+a", "-a", "@SUM(A1)", "\tx", "\rx", "  =1", "\uff1d1", "'a"]),
        *((name, False) for name in ['a"b,c\nd', "dense/MatMul", "a=b", "é"]),
    ],
)
def test_a_name_stays_text_in_csv(tmp_path, name, is_marked):
    labels = Labels(np.array([0, -1, 0], np.int32), (name,))
    bfckit.convert(replace(small_profile(), op_name=labels, allocator_name=name), tmp_path / "out.csv")
    cell = "'" * is_marked + name
    assert [(row["allocator_name"], row["op_name"]) for row in rows(tmp_path / "out.csv")] == [
        (cell, cell),
        (cell, ""),
        (cell, cell),
    ]


def test_rows_stay_whole_across_blocks(tmp_path):
    count = 3000
    labels = Labels(np.zeros(count, np.int32), ("x" * 1000,))
    trace = replace(bfckit.Trace.from_arrays(np.arange(count), np.arange(count) + 1), op_name=labels)
    bfckit.convert(trace, tmp_path / "out.csv")
    assert [int(row["size"]) for row in rows(tmp_path / "out.csv")] == list(range(1, count + 1))


def test_the_command_works_in_a_pipe():
    done = command("-", "-", "--to", "csv", input=LOG.read_bytes(), check=True)
    sizes = [int(row["size"]) for row in csv.DictReader(io.StringIO(done.stdout.decode()))]
    assert sizes == [chunk.size for chunk in bfckit.MemoryDump.parse_from(DUMP.read_bytes()).chunk]


def test_the_command_keeps_its_input(tmp_path):
    path = tmp_path / "host.xplane.pb"
    path.write_bytes(data := lzma.decompress(PROFILE.read_bytes()))
    with path.open("rb") as stdin:
        for source in (path, tmp_path, "-"):
            done = command(source, path, "--to", "csv", stdin=stdin)
            assert (done.returncode, b"is an input" in done.stderr) == (2, True)
    assert path.read_bytes() == data
