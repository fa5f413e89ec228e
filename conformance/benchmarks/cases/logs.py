"""`bfckit explain` on ordinary and extreme logs. It needs grep and 1 GB of disk."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from conformance import CORPUS
from conformance.benchmarks.commands import Command, bfckit_command
from conformance.benchmarks.made_logs import write_failures, write_training
from conformance.benchmarks.rounds import duel
from conformance.benchmarks.row import Row, format_megabytes


def compare(work: str, log: Path, peer: str, theirs: Command, target: float) -> Iterator[Row]:
    ours = bfckit_command("explain", log)
    yield Row(work, peer, *duel(theirs, ours, rounds=5), target, "time")
    yield Row.alone(work, "peak memory", ours.peak_bytes, 200e6, format_megabytes)


def rows() -> Iterator[Row]:
    importing = Command(sys.executable, "-c", "import tensorflow")
    ordinary = CORPUS / "tf2.22" / "training.log"
    yield from compare("An ordinary failure", ordinary, "`import tensorflow`", importing, 10)
    with tempfile.TemporaryDirectory() as folder:
        path, smaller = Path(folder, "train.log"), Path(folder, "smaller.log")
        for work, line_end in [("1 GB of training", "\n"), ("1 GB in one line", "\r")]:
            write_training(path, 10**9, line_end)
            yield from compare(
                work, path, "`grep -c`", Command("grep", "-c", "ran out of memory", path), 1 / 3
            )
        write_failures(smaller, 1000, 20)
        write_failures(path, 10_000, 20)
        yield from compare(
            "10,000 incidents", path, "bfckit on 1,000", bfckit_command("explain", smaller), 0.1
        )
