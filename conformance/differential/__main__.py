"""Gives the same seeded operations to TensorFlow's allocators and to bfckit's, and compares the answers.

Exit status: 0 if all agree, 1 on a difference, an abort or a path never reached, 2 if the test cannot run.
"""

import argparse
import contextlib
import os
import sys
import time
from collections import Counter
from pathlib import Path

from conformance import BUILD
from conformance.differential import campaign, digests
from conformance.differential.comparison import Oracle
from conformance.differential.coverage import paths_reached, required_paths
from conformance.differential.runner import BFCKIT
from conformance.differential.sequence import Sequence
from conformance.differential.shrinking import shrink
from conformance.oracle.compiler import OracleError, compiled_driver, installed_release

# A shorter run can miss a rare path by chance.
EVERY_PATH_FROM = 1_000_000
PROGRESS_EVERY = 10_000_000


def run_campaign(oracle: Oracle, arguments: argparse.Namespace) -> int:
    start = time.perf_counter()
    reached: Counter[str] = Counter()
    count = 0
    with contextlib.closing(campaign.results(oracle.library, arguments.seed, arguments.jobs)) as results:
        for result in results:
            count += result.operation_count
            reached += result.reached
            if result.differs or count >= arguments.operations:
                break
            if count % PROGRESS_EVERY < result.operation_count:
                print(f"{count:,} operations agree", flush=True)
    if result.differs:
        return report_difference(oracle, result.seed, arguments.save_in)

    missed = report_paths(oracle, reached)
    print(
        f"No difference from TensorFlow {installed_release()} in {count:,} operations "
        f"(seeds {arguments.seed} to {result.seed}, {time.perf_counter() - start:.0f} s)."
    )
    if missed and count >= EVERY_PATH_FROM:
        print("FAILED: a run of this length has to reach every path.")
        return 1
    return 0


def report_paths(oracle: Oracle, reached: Counter[str]) -> bool:
    """Tells whether a path was missed."""
    paths = required_paths(oracle.is_2_21)
    for path in paths:
        print(f"{reached[path]:12,}  {path}{'' if reached[path] else '  (NEVER REACHED)'}")
    return not all(reached[path] for path in paths)


def report_difference(oracle: Oracle, seed: int, folder: Path) -> int:
    print(f"Seed {seed} differs.", flush=True)
    sequence = shrink(oracle.generate(seed), lambda candidate: oracle.compare(candidate).difference)
    path = folder / f"seed-{seed}.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(sequence.to_text(), encoding="utf-8")
    print(f"Shrunk to {len(sequence.operations)} operations:\n{sequence.to_text()}")
    replay(oracle, sequence)
    print(f"Run it again: python -m conformance.differential --replay {path}")
    return 1


def replay(oracle: Oracle, sequence: Sequence) -> int:
    outcome = oracle.compare(sequence)
    agreed = f"No difference in {outcome.operation_count} operations."
    print(outcome.difference.text if outcome.difference else agreed)
    return int(outcome.difference is not None)


def record(oracle: Oracle, folder: Path) -> int:
    if oracle.is_2_21:
        raise OracleError("the digests are recorded from TensorFlow 2.22")
    entries = []
    reached: Counter[str] = Counter()
    for seed in digests.SEEDS:
        # bfckit runs too, to find where a deliberate difference ends the sequence.
        outcome = oracle.compare(oracle.generate(seed).first(digests.MOST_OPERATIONS))
        if outcome.difference:
            return report_difference(oracle, seed, folder)
        entries.append(digests.entry_for(seed, outcome.sequence, outcome.transcript))
        reached += paths_reached(outcome)
    if report_paths(oracle, reached):
        return 1
    digests.write(installed_release(), entries)
    print(f"Recorded {len(entries)} sequences in {digests.PATH}.")
    return 0


def check_digests() -> int:
    entries = digests.read()
    lines = digests.mismatches(BFCKIT, entries)
    print(*lines, f"{len(lines)} of {len(entries)} sequences differ from their digests.", sep="\n")
    return int(bool(lines))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m conformance.differential", description=__doc__)
    task = parser.add_mutually_exclusive_group()
    task.add_argument(
        "--operations", type=int, default=EVERY_PATH_FROM, metavar="N", help="at least (default: %(default)s)"
    )
    task.add_argument("--replay", type=Path, metavar="FILE", help="compare one saved sequence")
    task.add_argument("--record", action="store_true", help="write the corpus's digests")
    task.add_argument("--check-digests", action="store_true", help="check them; this needs no TensorFlow")
    parser.add_argument(
        "--seed", type=int, default=0, help="of the first sequence; the rest count up from it"
    )
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8), help="worker processes")
    parser.add_argument(
        "--save-in", type=Path, default=BUILD / "differences", metavar="FOLDER", help="for a shrunk sequence"
    )
    arguments = parser.parse_args()
    if min(arguments.operations, arguments.jobs) < 1 or arguments.seed < 0:
        parser.error("--operations and --jobs count from 1, and --seed from 0")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # It announces itself whatever the log level.
    try:
        if arguments.check_digests:
            return check_digests()
        if arguments.replay:
            sequence = Sequence.from_text(arguments.replay.read_text(encoding="utf-8-sig"))
            return replay(Oracle(compiled_driver("mirror")), sequence)
        oracle = Oracle(compiled_driver("mirror"))
        return record(oracle, arguments.save_in) if arguments.record else run_campaign(oracle, arguments)
    except (campaign.WorkerError, OracleError, OSError, ValueError) as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, campaign.WorkerError) else 2


if __name__ == "__main__":
    sys.exit(main())
