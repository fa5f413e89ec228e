"""Predicts from short profiles, runs the real jobs, and writes what happened into docs/fit.md."""

import argparse
import math
import sys
from dataclasses import dataclass

import bfckit
from conformance import ROOT
from conformance.fit.runs import MIB, Run
from conformance.jobs import JobError
from conformance.sections import with_section

PAGE = ROOT / "docs" / "fit.md"
AMPLE_MIB = 4096
PROFILE_STEPS = 3
RERUN_STEPS = 10
RERUNS = 20
MOST_MISSES = 1
MOST_EXCESS = 0.15
BATCH_RUNS = 3
OVERSHOOT = 1.2


@dataclass(frozen=True)
class Case:
    model: str
    small_batch: int
    batch: int
    limit_mib: int
    """The limit for which the largest batch is predicted."""


CASES = (Case("perceptron", 2500, 5000, 200), Case("convnet", 48, 96, 240), Case("transformer", 12, 24, 320))


@dataclass(frozen=True)
class Finding:
    case: Case
    minimum_mib: int
    safe_mib: int
    needs_mib: tuple[int, ...]
    """The minimum limit of each rerun that finished."""
    largest_batch: int
    largest_finished: int
    larger_batch: int
    larger_finished: int

    @property
    def excess(self) -> float:
        return self.safe_mib / max((self.minimum_mib, *self.needs_mib)) - 1

    @property
    def passes(self) -> bool:
        holds = len(self.needs_mib) >= RERUNS - MOST_MISSES and self.excess <= MOST_EXCESS
        return holds and self.largest_finished == BATCH_RUNS and self.larger_finished < BATCH_RUNS / 2

    def limit_row(self) -> str:
        needs = f"{min(self.needs_mib)} to {max(self.needs_mib)} MiB" if self.needs_mib else ""
        return (
            f"| {self.case.model} | {self.case.batch} | {self.minimum_mib} MiB | {self.safe_mib} MiB "
            f"| {len(self.needs_mib)} of {RERUNS} | {needs} | {self.excess:.1%} |"
        )

    def batch_row(self) -> str:
        case = self.case
        return (
            f"| {case.model} | {case.small_batch}, {case.batch} | {case.limit_mib} MiB "
            f"| {self.largest_batch} | {self.largest_finished} of {BATCH_RUNS} | {self.larger_batch} "
            f"| {self.larger_finished} of {BATCH_RUNS} |"
        )


def profile(model: str, batch: int) -> bfckit.Trace:
    if (trace := Run(model, batch, PROFILE_STEPS, AMPLE_MIB).trace()) is None:
        raise JobError(f"{model} does not fit in {AMPLE_MIB} MiB at batch {batch}")
    return trace


def validate(case: Case) -> Finding:
    traces = {batch: profile(case.model, batch) for batch in (case.small_batch, case.batch)}
    single = bfckit.fit(traces[case.batch])
    safe_mib = single.safe_limit_bytes // MIB
    reruns = (Run(case.model, case.batch, RERUN_STEPS, safe_mib).trace() for _ in range(RERUNS))
    needs = tuple(bfckit.fit(trace).minimum_limit_bytes // MIB for trace in reruns if trace is not None)

    def finished(batch: int) -> int:
        return sum(Run(case.model, batch, RERUN_STEPS, case.limit_mib).finishes() for _ in range(BATCH_RUNS))

    largest = bfckit.fit(traces, limit=case.limit_mib * MIB).largest_batch or 0
    larger = math.ceil(OVERSHOOT * largest)
    return Finding(
        case,
        single.minimum_limit_bytes // MIB,
        safe_mib,
        needs,
        largest,
        finished(largest),
        larger,
        finished(larger),
    )


def tables(findings: list[Finding]) -> str:
    lines = [
        "| Model | Batch | Minimum | Safe limit | Finished | Their needs | Safe above the largest need |",
        "|---|--:|--:|--:|--:|--:|--:|",
        *(finding.limit_row() for finding in findings),
        "",
        "| Model | Profiled batches | Limit | Largest batch | Finished | 20% larger | Finished |",
        "|---|--:|--:|--:|--:|--:|--:|",
        *(finding.batch_row() for finding in findings),
    ]
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.fit", description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        metavar="MODEL:SMALL_BATCH:BATCH:LIMIT_MIB",
        type=lambda text: Case(text.split(":")[0], *map(int, text.split(":")[1:])),
        help="cases to run in place of the usual ones; the page is then left alone",
    )
    chosen = parser.parse_args().cases
    findings = []
    for case in chosen or CASES:
        findings.append(validate(case))
        print(findings[-1], flush=True)
    print(tables(findings))
    if not chosen:
        PAGE.write_text(with_section(PAGE.read_text("utf-8"), "validation", tables(findings)), "utf-8")
    return 0 if all(finding.passes for finding in findings) else 1


if __name__ == "__main__":
    sys.exit(main())
