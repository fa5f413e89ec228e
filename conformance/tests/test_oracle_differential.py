"""The differential test against the wheel's own allocators, and that it notices what it should."""

import contextlib
import multiprocessing
import subprocess
import sys

import pytest
import tensorflow as tf

import bfckit
from conformance import ROOT
from conformance.differential import campaign, digests
from conformance.differential.comparison import STRANDED_RUN, Oracle
from conformance.differential.runner import BFCKIT
from conformance.differential.sequence import Do, Operation, Sequence, Setup
from conformance.differential.shrinking import shrink
from conformance.oracle import compiler

pytestmark = pytest.mark.skipif(
    not tf.__version__.startswith(compiler.RELEASES), reason="the driver is for TensorFlow 2.21 and 2.22"
)


@pytest.fixture(scope="module")
def oracle():
    return Oracle(compiler.compiled_driver("mirror"))


def differential(*arguments):
    command = [sys.executable, "-m", "conformance.differential", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def allocate(name, size, **fields):
    return Operation(Do.ALLOCATE, name, size=size, **fields)


def test_a_million_operations_agree_and_reach_every_path():
    done = differential("--operations", "1000000")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "No difference" in done.stdout


@pytest.mark.skipif(not tf.__version__.startswith("2.22."), reason="the digests are of TensorFlow 2.22")
def test_the_committed_digests_are_tensorflows(oracle):
    assert digests.mismatches(oracle.side, digests.read()) == []


def test_a_difference_shrinks_to_a_file_that_replays(oracle, tmp_path):
    def never_growing(limit, **options):
        return bfckit.BFCAllocator(limit, **options | {"allow_growth": False})

    def check(sequence):
        return oracle.compare(sequence, BFCKIT._replace(pool=never_growing)).difference

    shrunk = shrink(next(filter(check, map(oracle.generate, range(100)))), check)
    assert len(shrunk.operations) == 1
    assert "call to the sub-allocator" in check(Sequence.from_text(shrunk.to_text())).text

    (tmp_path / "saved.jsonl").write_text(shrunk.to_text())
    done = differential("--replay", str(tmp_path / "saved.jsonl"))
    assert (done.returncode, done.stdout) == (0, "No difference in 1 operations.\n")


# The last 768 bytes are two holes: the rest of a split and the region's tail. Neither is in the queue.
STRANDING = [allocate(0, 512), Operation(Do.FREE, 0), allocate(1, 256), allocate(2, 768)]


def test_a_run_of_holes_that_tensorflow_refuses_ends_the_sequence(oracle):
    sequence = Sequence(Setup(1024, timing_counter=True), STRANDING)
    outcome = oracle.compare(sequence)
    assert outcome.difference is None
    assert outcome.transcript.reached[STRANDED_RUN] == 1
    assert outcome.sequence == sequence.first(len(STRANDING) - 1)


@pytest.mark.parametrize(
    "operations",
    [
        [allocate(0, 512), allocate(1, 512), Operation(Do.FREE, 0), allocate(2, 1024)],
        [
            allocate(0, 512),
            allocate(1, 512),
            *(Operation(Do.FREE, n) for n in (0, 1)),
            allocate(2, 1024, lag=1),
        ],
    ],
    ids=["over a chunk in use", "in spite of a bound"],
)
def test_no_other_success_passes_for_that(oracle, operations):
    class NeverFailing(bfckit.BFCAllocator):
        def allocate_raw(self, *request):
            with contextlib.suppress(bfckit.OutOfMemoryError):
                return super().allocate_raw(*request)
            return int(self.heap().address[0])

        def deallocate_raw(self, address):
            with contextlib.suppress(bfckit.InvalidAddressError):
                super().deallocate_raw(address)

    sequence = Sequence(Setup(1024, timing_counter=True), operations)
    assert (
        oracle.compare(sequence, BFCKIT._replace(pool=NeverFailing)).difference.position
        == len(operations) - 1
    )


def test_a_worker_that_dies_names_its_seed(oracle):
    others = set(multiprocessing.active_children())
    with contextlib.closing(campaign.results(oracle.library, first_seed=50, jobs=1)) as results:
        seeds = [next(results).seed]
        (worker,) = set(multiprocessing.active_children()) - others
        worker.kill()
        with pytest.raises(campaign.WorkerError, match="ended its process with status -9") as caught:
            seeds.extend(result.seed for result in results)
    assert str(caught.value).startswith(f"seed {seeds[-1] + 1} ")
