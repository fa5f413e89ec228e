"""Runs a sequence on both sides, and finds the first answer that differs."""

import functools
import json
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import bfckit
from conformance.differential.generator import for_release_2_21, generate
from conformance.differential.runner import BFCKIT, SKIPPED, Side, Transcript, run
from conformance.differential.sequence import Do, Operation, Sequence, operation_text
from conformance.oracle import mirror

STRANDED_RUN = "deliberate difference: holes that TensorFlow never merges"


class Difference(NamedTuple):
    position: int  # Of the operation. One past the last stands for the end of the sequence.
    text: str


class Outcome(NamedTuple):
    sequence: Sequence  # As far as it was compared.
    transcript: Transcript  # TensorFlow's.
    difference: Difference | None

    @property
    def operation_count(self) -> int:
        return len(self.sequence.operations) - self.transcript.answers.count(SKIPPED)


class Oracle:
    """TensorFlow's side, from the library that `compiled_driver("mirror")` built."""

    def __init__(self, library: Path) -> None:
        self.library = library
        driver = mirror.load(library)
        self.is_2_21 = driver.mirror_minor_release() == 21
        self.side = Side(
            functools.partial(mirror.BFCAllocator, driver),
            functools.partial(mirror.SystemAllocator, driver),
            mirror.TrackingAllocator,
        )

    def generate(self, seed: int) -> Sequence:
        return for_release_2_21(generate(seed)) if self.is_2_21 else generate(seed)

    def compare(self, sequence: Sequence, ours: Side = BFCKIT) -> Outcome:
        expected, actual = run(self.side, sequence), run(ours, sequence)
        sequence = sequence.first(len(expected.answers) - 1)
        difference = first_difference(sequence, expected, actual)
        if difference and self._is_stranded_run(sequence, difference.position, expected, actual):
            outcome = self.compare(sequence.first(difference.position), ours)
            outcome.transcript.reached += Counter([STRANDED_RUN])
            return outcome
        return Outcome(sequence, expected, difference)

    def _is_stranded_run(
        self, sequence: Sequence, position: int, expected: Transcript, actual: Transcript
    ) -> bool:
        """Tells whether TensorFlow refused an unbounded request that bfckit served from a run of holes."""
        if not sequence.setup.timing_counter or position >= len(sequence.operations):
            return False
        request, address = Operation(*sequence.operations[position]), actual.answers[position]
        if request.do != Do.ALLOCATE or expected.answers[position] != 0 or not isinstance(address, int):
            return False
        calls = [[call for call in side.calls if call[0] == position] for side in (expected, actual)]
        refusal = run(self.side, sequence.first(position + 1))
        if calls[0] != calls[1] or refusal.last_bound or address % max(request.alignment, 256):
            return False
        chunks = bfckit.MemoryDump.parse_from(refusal.answers[-1]["dump"]).chunk
        end = address + request.size
        under = [chunk for chunk in chunks if chunk.address < end and address < chunk.address + chunk.size]
        in_one_region = any(start <= address and end <= stop for start, stop in refusal.regions.items())
        return in_one_region and len(under) > 1 and not any(chunk.in_use for chunk in under)


def first_difference(sequence: Sequence, expected: Transcript, actual: Transcript) -> Difference | None:
    found = []
    if expected.calls != actual.calls:
        _, *calls = _first_unequal(expected.calls, actual.calls)
        position = min(call[0] for call in calls if call)
        theirs, ours = (call[1:] if call and call[0] == position else "none" for call in calls)
        found.append((position, "call to the sub-allocator", theirs, ours))
    if expected.answers != actual.answers:
        position, theirs, ours = _first_unequal(expected.answers, actual.answers)
        found.append((position, *_narrow("answer", theirs, ours)))
    if not found:
        return None
    position, what, theirs, ours = min(found, key=lambda difference: difference[0])
    operations = sequence.operations
    where = operation_text(operations[position]) if position < len(operations) else "the end"
    return Difference(position, f"At {where}, {what}:\n  TensorFlow  {theirs}\n  bfckit      {ours}")


def _first_unequal(expected: list[Any], actual: list[Any]) -> tuple[int, Any, Any]:
    return next(
        (index, *pair) for index, pair in enumerate(zip_longest(expected, actual)) if pair[0] != pair[1]
    )


def _narrow(what: str, theirs: Any, ours: Any) -> tuple[str, Any, Any]:
    """Goes down to the first field or item that differs."""
    if isinstance(theirs, bytes) and isinstance(ours, bytes):
        dumps = [json.loads(bfckit.MemoryDump.parse_from(dump).to_json()) for dump in (theirs, ours)]
        return _narrow(what, *dumps) if dumps[0] != dumps[1] else (what, theirs.hex(), ours.hex())
    if isinstance(theirs, dict) and isinstance(ours, dict):
        name = next(name for name in theirs | ours if theirs.get(name, "absent") != ours.get(name, "absent"))
        return _narrow(f"{what}.{name}", theirs.get(name, "absent"), ours.get(name, "absent"))
    if isinstance(theirs, list) and isinstance(ours, list):
        index, theirs, ours = _first_unequal(theirs, ours)
        return _narrow(f"{what}[{index}]", theirs, ours)
    return what, theirs, ours
