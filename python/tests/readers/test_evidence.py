import gzip
import json
import random
import shutil
import subprocess
import sys

import pytest

from bfckit import MemoryDump
from bfckit._core.errors import InputError
from bfckit.model.failure import Missing, Outcome, OutcomeEvidence
from bfckit.readers import LogReader, Text, read_evidence, read_heap

from . import damage
from . import written_logs as written
from .samples import LATEST

LOG, DUMP = LATEST / "fragmented.log", LATEST / "fragmented.dump"
PADDING = json.loads((LATEST / "manifest.json").read_text())["files"][DUMP.name]["expected"]["padding_bytes"]


def lines_with(*words):
    return "".join(line for line in LOG.read_text().splitlines(True) if any(word in line for word in words))


@pytest.mark.parametrize(
    "log", [LOG, Text(lines_with("ran out", "InUse:", "Limit:")), Text(lines_with("ran out", "***"))]
)
def test_dump_adds_exact_padding_to_its_log(log):
    joined, alone = read_evidence(DUMP, log, LATEST / "training.dump").failures
    assert (joined.requested_bytes, joined.padding_bytes) == (16 << 20, PADDING)
    assert "padding_bytes" not in joined.approximate
    assert joined.places[-1].source == str(DUMP)
    assert (alone.requested_bytes, alone.outcome, alone.chunk_count) == (None, Outcome.UNKNOWN, 826)
    assert Missing.REQUEST in alone.missing


def test_dump_of_another_try_still_gives_the_padding():
    (failure,) = read_evidence(LATEST / "training.log", LATEST / "training.dump").failures
    dump = read_heap(LATEST / "training.dump")
    assert failure.heap.in_use_bytes != dump.in_use_bytes
    assert failure.heap.padding_bytes == pytest.approx(dump.padding_bytes, abs=1024)
    assert "padding_bytes" in failure.approximate


def test_exception_in_another_file_decides_the_outcome(tmp_path):
    (tmp_path / "job.err").write_text(written.report("2.22"))
    (tmp_path / "job.out").write_text(written.EXCEPTION.format(name="GPU_0_bfc"))
    (failure,) = read_evidence(tmp_path).failures
    assert (failure.outcome, failure.chunk_count, len(failure.places)) == (Outcome.FATAL, 6, 2)


def test_folder_gives_its_evidence_and_nothing_else(tmp_path):
    for folder in ("plugins/profile/1", "env", ".git"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("train.py", "NOTES.md", "env/pyvenv.cfg", "env/old.log", ".git/old.log"):
        (tmp_path / name).write_text(written.JAX)
    (tmp_path / "launch").write_text(f"#!/bin/sh\n{written.JAX}")
    (tmp_path / "weights").write_bytes(random.Random(0).randbytes(9999))
    (tmp_path / "slurm-7").write_bytes(gzip.compress(LOG.read_bytes()))
    (tmp_path / "cut").write_bytes(DUMP.read_bytes()[:500])
    for name in ("dump.1", "dump.2"):
        shutil.copy(DUMP, tmp_path / name)
    shutil.copy(LATEST / "mid_run.xplane.pb.xz", tmp_path / "plugins/profile/1")
    evidence = read_evidence(tmp_path, tmp_path / "slurm-7")
    (failure,) = evidence.failures
    assert (failure.padding_bytes, len(failure.places), len(evidence.sources)) == (PADDING, 3, 4)
    assert [trace.allocation_count for each in evidence.profiles for trace in each.traces] == [630]
    (skipped,) = evidence.skipped
    assert skipped.startswith(f"{tmp_path / 'cut'} is cut short")


def test_folder_with_nothing_to_read_is_refused(tmp_path):
    (tmp_path / "train.py").write_text(written.JAX)
    with pytest.raises(InputError, match="is a folder with no log, dump or profile"):
        read_evidence(tmp_path)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (random.Random(1).randbytes(5000), "is not a log or a memory dump or a profile"),
        (damage.notebook(written.JAX)[:900].encode(), "is a notebook that is cut short"),
        (b'```json\n{"chunk": [{"size": 256}]}\n```', "has a comment or a code fence"),
        (f"```json\n{damage.notebook(written.JAX)}\n```".encode(), "is a notebook in a code fence"),
        (b'{"cells": [{"outputs": [{"output_type": "stream", "text": 1}]}]}', "is a damaged notebook"),
    ],
    ids=range(5),
)
def test_bad_file_is_refused(content, problem):
    with pytest.raises(InputError, match=f"^the data {problem}"):
        read_evidence(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("first", ["allocator_name", "bin_summary", "chunk", "stats"])
def test_a_dump_in_json_may_start_with_any_field(first, encoding):
    fields = json.loads(MemoryDump.parse_from(DUMP.read_bytes()).to_json())
    text = json.dumps({first: None} | fields)
    assert read_evidence(text.encode(encoding)).failures[0].padding_bytes == PADDING


@pytest.mark.parametrize("line", ["planes: 64", "chunk: [1, 2]", '{"stats": {"loss": 1}}'])
def test_a_log_may_start_with_the_name_of_a_field(line):
    assert read_evidence(f"{line}\n{written.JAX}".encode()).failures


def test_names_stay_as_they_are():
    text = written.fatal("2.22").replace("net/Relu", "<b>層\x01\x07</b>")
    for source in (Text(text), text.encode(), text.encode("utf-16"), bytes(9999) + text.encode()):
        assert read_evidence(source).failures[0].op_name == "<b>層\x01\x07</b>"


def test_read_heap_says_why_a_log_has_none():
    with pytest.raises(InputError, match="is a log with no whole list of chunks"):
        read_heap(written.JAX.encode())


@pytest.mark.parametrize("piece", [1, 7, 4096])
def test_output_can_be_fed_in_any_pieces(piece):
    reader, data = LogReader("job"), LOG.read_bytes()
    for at in range(0, len(data), piece):
        reader.feed(data[at : at + piece], channel=2)
        reader.feed(b"12", channel=1)
    (failure,) = reader.finish(DUMP, exit_status=1).failures
    assert damage.essence(failure) == damage.essence(read_evidence(LOG, DUMP).failures[0])


@pytest.mark.parametrize(
    ("log", "evidence"),
    [
        (written.report, OutcomeEvidence.EXITED_CLEANLY),
        (written.fatal, OutcomeEvidence.EXCEPTION_AND_STATUS_0),
    ],
)
def test_clean_exit_means_recovered_unless_there_was_an_exception(tmp_path, log, evidence):
    reader = LogReader()
    reader.feed(log("2.22").encode())
    assert reader.finish(tmp_path, exit_status=0).failures[0].outcome_evidence is evidence


def test_failure_is_found_wherever_it_lies_in_a_long_log():
    filler, text = damage.FILLER.encode(), damage.wrapped(83)(written.JAX).encode()
    expected = damage.essence(read_evidence(text).failures[0])
    for shift in [*range(9), *range(9, 9000, 211)]:
        start = filler.ljust((6 << 18) - shift)
        (failure,) = read_evidence(start + text + filler[:20_000]).failures
        assert (damage.essence(failure), failure.places[0].line) == (expected, start.count(b"\n") + 1)


def test_progress_runs_up_to_the_stored_size(tmp_path):
    path, calls = tmp_path / "log", []
    path.write_bytes(gzip.compress(damage.FILLER.encode() * 3, 1))
    read_evidence(path, LOG, progress=lambda *call: calls.append(call))
    total = path.stat().st_size + LOG.stat().st_size
    assert (calls[-1], sorted(calls)) == ((total, total), calls)
    assert len(calls) > 4


def test_scrambled_logs_are_read_without_an_error():
    generator = random.Random(5)
    lines = "".join([*map(written.fatal, written.ERAS), written.JAX]).splitlines(True)
    for _ in range(400):
        start = generator.randrange(len(lines))
        chosen = lines[start : start + 120]
        for _ in range(generator.randrange(12)):
            line = generator.choice(lines).replace(
                generator.choice("0126"), generator.choice(["0", "9" * 14, ""])
            )
            chosen.insert(generator.randrange(len(chosen)), line)
        for failure in read_evidence(Text("".join(chosen))).failures:
            assert failure.heap is None or failure.heap.in_use_bytes == failure.in_use_bytes


def test_log_without_chunks_needs_no_numpy():
    script = (
        "import sys, bfckit.readers as r; print(len(r.read_evidence('-').failures), 'numpy' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], input=written.JAX.encode(), capture_output=True)
    assert result.stdout.split() == [b"1", b"False"], result.stderr


@pytest.mark.parametrize("first_line", ['{"chunk": {"id": 1}}', "Chunk {a"])
def test_a_log_may_start_like_a_dump(first_line):
    assert len(read_evidence(f"{first_line}\n{written.fatal('2.22')}".encode()).failures) == 1
