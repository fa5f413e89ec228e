"""Digests of TensorFlow's answers, which hold bfckit to it where no TensorFlow is installed."""

import hashlib
import json
from collections.abc import Iterable
from typing import NamedTuple

from conformance import CORPUS
from conformance.differential.generator import generate
from conformance.differential.runner import Side, Transcript, run
from conformance.differential.sequence import Sequence

PATH = CORPUS / "oracle" / "digests.jsonl"
SEEDS = range(400)
MOST_OPERATIONS = 2000


class Entry(NamedTuple):
    seed: int
    length: int  # The sequence is cut after this many operations.
    operations: str
    answers: str


def entry_for(seed: int, sequence: Sequence, transcript: Transcript) -> Entry:
    answers = _digest([transcript.answers, transcript.calls])
    return Entry(seed, len(sequence.operations), _digest(sequence), answers)


def write(release: str, entries: Iterable[Entry]) -> None:
    rows = [{"tensorflow": release}, *(entry._asdict() for entry in entries)]
    PATH.write_bytes("".join(json.dumps(row) + "\n" for row in rows).encode())


def read() -> list[Entry]:
    return [Entry(**json.loads(line)) for line in PATH.read_bytes().splitlines()[1:]]


def mismatches(side: Side, entries: Iterable[Entry]) -> list[str]:
    """Gives a line for each sequence that this side answers differently."""
    lines = []
    for entry in entries:
        sequence = generate(entry.seed).first(entry.length)
        actual = entry_for(entry.seed, sequence, run(side, sequence))
        if actual.operations != entry.operations:
            lines.append(
                f"seed {entry.seed} no longer makes the recorded operations: record the digests again"
            )
        elif actual != entry:
            command = f"python -m conformance.differential --seed {entry.seed} --operations 1"
            lines.append(f"seed {entry.seed} is not answered as recorded: see `{command}`")
    return lines


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=bytes.hex).encode()).hexdigest()[:16]
