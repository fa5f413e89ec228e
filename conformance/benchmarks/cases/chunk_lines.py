"""`explain` on a log of a million chunk lines, beside a Python loop with one regular expression."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import bfckit
from conformance.benchmarks.made_logs import write_failures
from conformance.benchmarks.rounds import Timed, duel, require_equal
from conformance.benchmarks.row import Row

CHUNKS = 1_000_000
CHUNK_LINE = re.compile(r"(InUse|Free ) at ([0-9a-f]+) of size (\d+)")


def regex_loop(path: Path) -> list[tuple[bool, int, int]]:
    chunks = []
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            if found := CHUNK_LINE.search(line):
                chunks.append((found[1] == "InUse", int(found[2], 16), int(found[3])))
    return chunks


def explained(path: Path) -> tuple[str, bfckit.Heap | None]:
    result = bfckit.explain(path)
    return str(result), result.heaps[0]


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.log")
        write_failures(path, 1, CHUNKS)
        theirs, ours = Timed(lambda: regex_loop(path)), Timed(lambda: explained(path))
        times = duel(theirs, ours, rounds=7)
    for name, column in zip(("in_use", "address", "size"), np.transpose(theirs.result), strict=True):
        require_equal(name, column, getattr(ours.result[1], name))
    yield Row(f"`explain`, a log of {CHUNKS:,} chunk lines", "A Python loop", *times, target=3)
