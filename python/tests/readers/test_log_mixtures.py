"""Reports that run into one another: printed at once, or joined by a cut."""

import itertools
import random
import re
from collections import Counter

import pytest

from bfckit.model.failure import Missing, Outcome, OutcomeEvidence
from bfckit.readers import Text, read_evidence
from bfckit.readers.logs.matching import possible_partners

from . import damage
from .written_logs import BANNER, ERAS, EXCEPTION, IN_USE, LIMIT, MIB, REQUEST, fatal, report

HEADER = "2020-02-03 04:05:06.7: I tensorflow/core/bfc_allocator.cc:42] "
PROGRESS = "Epoch 2/5\n"
LABELS = {
    "threads": lambda gpu, text: text.replace(HEADER, f"I0000 00:00:1700000000.5   {70 + gpu} bfc.cc:42] "),
    "mpi": lambda gpu, text: damage.prefixed(f"[1,{gpu}]<stderr>:")(text),
    "ray": lambda gpu, text: damage.prefixed(f"\x1b[36m(worker pid=3{gpu})\x1b[0m ")(text),
}


def failures(text):
    return read_evidence(Text(text)).failures


def random_report(era, gpu, generator):
    """Pools so much alike that regions, totals and Bin lines often fit another's."""
    regions = []
    for _ in range(generator.randint(1, 3)):
        sizes = generator.choices([256, MIB, MIB + 256, 2 * MIB], k=generator.randint(1, 3))
        regions.append([(size, generator.choice([size, size, size // 2 + 1, 0])) for size in sizes])
    regions[0] += [(MIB, MIB), (512, 0)]
    request, limit = generator.choice([REQUEST, REQUEST, 5 * MIB]), generator.choice([32, 32, 40]) * MIB
    base = (0x7F << 40) + generator.choice([gpu << 28, gpu << 38])
    return report(era, f"GPU_{gpu}_bfc", regions=regions, base=base, request=request, limit=limit)


def mix(texts, generator, by_line=False):
    """A thread writes each of its messages at once."""
    if by_line:
        return damage.interleaved(texts, generator.randrange)
    joined = [re.sub(r"\n(?!2020|I0000|$)", "\0", text) for text in texts]
    return damage.interleaved(joined, generator.randrange).replace("\0", "\n")


def tangles(era, count):
    for seed in range(count):
        generator = random.Random(seed)
        texts = [random_report(era, gpu, generator) for gpu in range(2 + seed % 3)]
        yield seed, generator, texts, {each.allocator_name: each for text in texts for each in failures(text)}


@pytest.mark.parametrize("era", ERAS[1:])
@pytest.mark.parametrize("by_line", [False, True])
def test_no_gpu_gets_the_figures_of_another(era, by_line):
    kinds = Counter()
    for seed, generator, texts, truths in tangles(era, 30):
        found = failures(mix(texts, generator, by_line))
        assert sorted(each.allocator_name for each in found) == sorted(truths)
        for failure in found:
            assert not damage.wrong_figures(failure, truths[failure.allocator_name]), seed
            assert failure.heap is not None or Missing.OWN_REPORT in failure.missing
            kinds[failure.heap is not None] += 1
    assert min(kinds[True], kinds[False]) > 15


@pytest.mark.parametrize("era", ERAS[1:])
def test_nor_does_it_when_lines_are_lost_too(era):
    for seed, generator, texts, truths in tangles(era, 10):
        for name, text in damage.lossy(mix(texts, generator), generator, 2):
            for failure in failures(text):
                truth = truths.get(failure.allocator_name)
                assert not (truth and damage.wrong_figures(failure, truth)), (seed, name)


@pytest.mark.parametrize("label", LABELS)
def test_threads_and_ranks_tell_every_report_apart(label):
    for seed, generator, texts, _ in tangles("2.22", 20):
        texts = [LABELS[label](gpu, text) for gpu, text in enumerate(texts)]
        found = failures(mix(texts, generator, by_line=label != "threads"))
        found = sorted(found, key=lambda each: each.allocator_name)
        truths = [failures(text)[0] for text in texts]
        assert list(map(damage.essence, found)) == list(map(damage.essence, truths)), seed


def test_pools_in_lockstep_keep_what_they_share():
    pools = [[[(400 * MIB, 400 * MIB), (256 * used, 4), (MIB - 256 * used, 0)]] for used in (1, 2)]
    texts = [
        report("2.2-2.20", f"GPU_{gpu}_bfc", regions=pool, base=gpu + 1 << 40, limit=401 * MIB)
        for gpu, pool in enumerate(pools)
    ]
    turns = itertools.count()
    first, second = failures(damage.interleaved(texts, lambda count: next(turns) % count))
    for failure in (first, second):
        assert (failure.heap, failure.limit_bytes, failure.chunk_count) == (None, 401 * MIB, 3)
        assert 400 * MIB + 256 <= failure.in_use_bytes <= 400 * MIB + 512
        assert "in_use_bytes" in failure.approximate


def test_report_after_two_requests_is_not_given_to_the_second():
    first, second = (report("1.14-2.1", f"GPU_{gpu}_bfc").splitlines(True) for gpu in range(2))
    assert [each.in_use_bytes for each in failures("".join([first[0], second[0], *first[1:]]))] == [None] * 2


def test_possible_partners_are_those_of_all_pairings():
    generator = random.Random(0)
    for _ in range(300):
        choices = [[n for n in range(5) if generator.random() < 0.5] for _ in range(5)]
        pairings = [p for p in itertools.permutations(range(5)) if all(map(list.__contains__, choices, p))]
        partners = possible_partners(choices)
        assert list(map(set, partners or ())) == [set(each) for each in zip(*pairings, strict=True)]


@pytest.mark.parametrize("era", ERAS[1:])
@pytest.mark.parametrize(
    ("mark", "clock"),
    [("...\n", "04:09:06"), ("", "04:09:06"), ("[…]\n", None)],
    ids=["mark", "time", "bare"],
)
def test_cut_into_the_next_run_mixes_nothing(era, mark, clock):
    first = BANNER + fatal(era)
    second = BANNER + report(era, regions=[[(MIB, 9), (9 * MIB, 0)]], request=9999872, limit=11 * MIB)
    runs = [first, (second + PROGRESS).replace("04:05:06", clock or "04:05:06")]
    heads, tails = (run.replace(HEADER, "" if clock is None else HEADER).splitlines(True) for run in runs)
    (truth,) = failures("".join(heads))
    # With no mark, only a later line of a report shows the cut.
    for end, start in itertools.product(range(2, len(heads) - 2, 3), range(3, len(tails), 3)):
        if mark or (end < len(heads) - 3 and any("Sum Total" in line for line in tails[start:])):
            failure = failures("".join([*heads[:end], mark, *tails[start:]]))[0]
            assert not damage.wrong_figures(failure, truth), (end, start)


@pytest.mark.parametrize("header", [HEADER, ""], ids=["dated", "undated"])
def test_cut_inside_one_report_keeps_one_failure(header):
    text = fatal("2.2-2.20")
    text = f"{text[: text.index(HEADER + 'Bin (1024)')]}...\n{text[text.index(HEADER + 'Sum Total') :]}"
    (failure,) = failures(text.replace(HEADER, header))
    assert (failure.outcome, failure.occurrences, failure.op_name) == (Outcome.FATAL, 1, "net/Relu")
    assert (failure.requested_bytes, failure.in_use_bytes, failure.limit_bytes) == (REQUEST, IN_USE, LIMIT)


@pytest.mark.parametrize(
    ("ending", "evidence"),
    [
        ("...\n" + PROGRESS, OutcomeEvidence.LOG_CUT),
        ("[3] ......\n" + "words of some job\n" * 300, OutcomeEvidence.LOG_CUT),
        ("...\n" + EXCEPTION.format(name="GPU_0_bfc"), OutcomeEvidence.EXCEPTION),
        (PROGRESS + "...\n" + PROGRESS, OutcomeEvidence.CARRIED_ON),
        ("Loading...\nSaving ...\n" + PROGRESS, OutcomeEvidence.CARRIED_ON),
    ],
)
def test_progress_after_a_cut_proves_nothing(ending, evidence):
    assert [each.outcome_evidence for each in failures(report("2.22") + ending)] == [evidence]
