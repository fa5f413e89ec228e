"""The parts of the differential test that work without TensorFlow."""

import pytest

from conformance import ROOT
from conformance.differential import mutants
from conformance.differential.comparison import Difference
from conformance.differential.generator import generate
from conformance.differential.sequence import Do, Operation, Sequence, Setup
from conformance.differential.shrinking import shrink


@pytest.mark.parametrize("seed", range(10))
def test_a_sequence_survives_being_saved(seed):
    sequence = generate(seed).first(200)
    assert Sequence.from_text(sequence.to_text()) == sequence


@pytest.mark.parametrize("text", ["", "[]", '{"limit": 1}', '{"memory_limit": 256}\n{"do": "jump"}'])
def test_other_text_is_not_a_sequence(text):
    with pytest.raises(ValueError, match="not a saved sequence"):
        Sequence.from_text(text)


def test_shrinking_keeps_only_what_the_difference_needs():
    requests = [Operation(Do.ALLOCATE, name, size=name + 1, alignment=512) for name in range(300)]
    frees = [Operation(Do.FREE, name) for name in range(300)]
    needed = [(Do.ALLOCATE, 17), (Do.ALLOCATE, 203), (Do.FREE, 17)]

    def check(sequence):
        steps = [fields[:2] for fields in sequence.operations]
        if sequence.setup.joins and all(step in steps for step in needed):
            return Difference(steps.index(needed[-1]), "")
        return None

    shrunk = shrink(Sequence(Setup(4096, joins=True, granule=512, trackers=(True,)), requests + frees), check)
    kept = [Operation(Do.ALLOCATE, 17, size=18), Operation(Do.ALLOCATE, 203, size=204), frees[17]]
    assert shrunk == Sequence(Setup(4096, joins=True), kept)


@pytest.mark.parametrize("mutant", mutants.MUTANTS, ids=lambda mutant: mutant.name)
def test_each_mutant_finds_its_rule_and_says_when_it_does_not(mutant):
    changed = mutants.mutated((ROOT / mutants.CORE / mutant.file).read_text(encoding="utf-8"), mutant)
    with pytest.raises(mutants.MutantError, match="0 times"):
        mutants.mutated(changed, mutant)
