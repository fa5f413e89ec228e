"""Known differences: checks that a testee is expected to fail, each with its reason."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from conformance.suite import SuiteError

FOLDER = Path(__file__).with_name("known_differences")


@dataclass(frozen=True)
class Difference:
    """It covers only failures that contain `fails_with`, so that it cannot hide another fault."""

    checks: Sequence[str]
    fails_with: str
    reason: str
    releases: Sequence[str] = ()


@dataclass
class Verdict:
    passed: list[str] = field(default_factory=list)
    known: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)


def load_differences(path: Path) -> list[Difference]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        differences = [Difference(**table) for table in tables.pop("difference", [])]
        if tables or not all(each.checks and each.fails_with and each.reason for each in differences):
            raise ValueError("it takes only [[difference]] tables, each with checks, fails_with and reason")
    except (OSError, TypeError, ValueError) as error:
        raise SuiteError(f"cannot read the known differences in {path}: {error}") from None
    return differences


def expected_failures(differences: Sequence[Difference], release: str) -> dict[str, Difference]:
    applying = [each for each in differences if not each.releases or release in each.releases]
    return {check: each for each in applying for check in each.checks}


def judge(failures: Mapping[str, str | None], expected: Mapping[str, Difference]) -> Verdict:
    """`failures` has each check that ran, with None if it passed."""
    verdict = Verdict()
    for check, failure in failures.items():
        if check not in expected and failure is None:
            verdict.passed.append(check)
        elif failure is None:
            verdict.failed[check] = "passes, so its known difference is stale"
        elif check in expected and expected[check].fails_with in failure:
            verdict.known.append(check)
        else:
            verdict.failed[check] = failure
    for check in expected:
        if check not in failures:
            verdict.failed[check] = "is no check of this testee, so its known difference is stale"
    return verdict
