"""Runs the cases on the testees."""

from collections.abc import Callable, Sequence

from conformance.suite import SuiteError, builders, conversions, reference
from conformance.suite.cases import BuilderCase, Case
from conformance.suite.drift import drift
from conformance.suite.pipe import Testee

# For each check that ran, what went wrong, or None.
Failures = dict[str, str | None]
Selection = Callable[[str], bool]


def run_drift(selected: Selection) -> Failures:
    theirs = reference.their_descriptors()
    return {
        f"drift/{name}": "; ".join(drift(ours, theirs.get(name))) or None
        for name, ours in reference.our_descriptors().items()
        if selected(f"drift/{name}")
    }


def run_cases(
    cases: Sequence[Case], testees: Sequence[Testee], peer: Testee, selected: Selection
) -> dict[str, Failures]:
    """Each testee that has Builders is held to those of `peer`, but for `peer` itself."""
    failures: dict[str, Failures] = {testee.name: {} for testee in testees}
    for case in cases:
        if case.message not in reference.our_descriptors():
            raise SuiteError(f"the case {case.name} is wrong: the schema has no {case.message}")
        if isinstance(case, BuilderCase):
            for testee in testees:
                if "builders" in testee.features and testee is not peer and selected(case.name):
                    failures[testee.name][case.name] = builders.disagreement(case, testee, peer)
            continue
        checks = [check for check in conversions.checks_of(case) if selected(check.name)]
        for testee in testees:
            for check in checks:
                if check.features <= testee.features:
                    failures[testee.name][check.name] = check.run(testee)
    return failures
