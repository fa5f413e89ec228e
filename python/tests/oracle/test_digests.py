"""bfckit against the recorded answers of TensorFlow. This needs no TensorFlow."""

import bfckit
from conformance.differential import digests
from conformance.differential.runner import BFCKIT


def test_bfckit_answers_every_sequence_as_tensorflow_did():
    entries = digests.read()
    assert [entry.seed for entry in entries] == list(digests.SEEDS)
    assert digests.mismatches(BFCKIT, entries) == []


def test_a_changed_allocator_is_reported_by_seed():
    def splitting_always(limit, **options):
        return bfckit.BFCAllocator(limit, **options | {"fragmentation_fraction": 1e-15})

    lines = digests.mismatches(BFCKIT._replace(pool=splitting_always), digests.read()[:10])
    assert lines
    assert all(line.startswith("seed ") and "is not answered as recorded" in line for line in lines)


def test_changed_operations_are_not_blamed_on_the_allocator():
    entry = digests.read()[0]._replace(seed=1)
    (line,) = digests.mismatches(BFCKIT, [entry])
    assert "seed 1 no longer makes the recorded operations" in line
