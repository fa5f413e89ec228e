"""Each limit in docs/limits.md, made small enough to pass."""

import gzip

import pytest

from bfckit import InputError, MemoryDump
from bfckit.readers import folder, limits, read_evidence

from . import damage
from . import written_logs as written
from .samples import LATEST, event, profile

LOG = written.report("2.22") * 3
DUMP = (LATEST / "fragmented.dump").read_bytes()
POOLS = profile(
    [event(time, time << 8, 256, 256, allocator_name=f"{time}", tf_op=f"op{time}") for time in (1, 2, 3)]
)
RUN_METADATA = LATEST / "run_metadata.pb"


@pytest.mark.parametrize(
    ("limit", "value", "source", "problem"),
    [
        ("MOST_LOG_BYTES", 2, LOG.encode(), "is larger than 2 B"),
        ("MOST_LOG_BYTES", 9216, gzip.compress(LOG.encode()), "is larger than 9.00 KiB"),
        ("MOST_BYTES", 2, MemoryDump.parse_from(DUMP).to_json().encode(), "is larger than 2 B"),
        ("MOST_NOTEBOOK_BYTES", 2, damage.notebook(LOG).encode(), "is a notebook of more than 2 B"),
        ("MOST_ATTEMPTS", 2, LOG.encode(), "has more than 2 failed requests"),
        ("MOST_REPORT_LINES", 2, LOG.encode(), "has more than 2 other lines"),
        ("MOST_ROWS", 2, LOG.encode(), "has more than 2 chunks"),
        ("MOST_ROWS", 50, DUMP, "has more than 50 chunks"),
        ("MOST_ROWS", 4, POOLS, "has more than 4 different names"),
        ("MOST_ROWS", 2, RUN_METADATA, "has more than 2 memory events"),
        ("MOST_ALLOCATORS", 2, POOLS, "has more than 2 allocators"),
        ("MOST_ALLOCATORS", 0, RUN_METADATA, "has more than 0 allocators"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused(monkeypatch, limit, value, source, problem):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f" {problem}.*, which is the limit$"):
        read_evidence(source)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (b'{"cells": ' + b"[" * 100_000, "is a notebook that is cut short or damaged"),
        (b'{"chunk": [{"size": ' + b"[" * 100_000, "is not a valid MemoryDump in JSON"),
        (b"chunk { size: 1\n" * 100_000, "is not a valid MemoryDump in text format"),
        (DUMP + b"\x9b\x06" * 100_000, "is damaged"),
    ],
    ids=["notebook", "JSON", "text", "groups"],
)
def test_deep_nesting_is_refused(source, problem):
    with pytest.raises(InputError, match=f"^the data {problem}"):
        read_evidence(source)


def test_a_line_may_be_of_any_length():
    (failure,) = read_evidence(b"\b\b 7%" * (1 << 20) + written.report("2.22").encode()).failures
    assert failure.in_use_bytes == written.IN_USE


def test_what_a_folder_has_too_much_of_is_noted(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    for name in ("a", "b", "data/c", "data/d", "data/e"):
        (tmp_path / name).write_text("text")
    monkeypatch.setattr(folder, "_MOST_ENTRIES", 2)
    assert "data has more than 2 entries" in read_evidence(tmp_path).skipped[0]
    monkeypatch.setattr(limits, "MOST_FILES", 1)
    evidence = read_evidence(tmp_path)
    assert evidence.sources == (str(tmp_path / "a"),)
    assert "only as far as 1 files" in evidence.skipped[0]
