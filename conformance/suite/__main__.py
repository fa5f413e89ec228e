"""Runs the suite against the installed TensorFlow. Exit status: 0 passed, 1 failed, 2 could not run."""

import argparse
import json
import shlex
import sys
import textwrap
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path

from conformance import CORPUS
from conformance.suite import SuiteError, known, reference, runner
from conformance.suite.cases import load_cases
from conformance.suite.languages import LANGUAGES, command_of
from conformance.suite.pipe import FEATURES, Testee


def parse_options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m conformance.suite", description=__doc__)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--language", nargs="+", choices=LANGUAGES, default=LANGUAGES, help="default: all")
    which.add_argument("--testee", metavar="COMMAND", type=shlex.split, help="run a testee of your own")
    parser.add_argument("--known", metavar="FILE", type=Path, help="the known differences of that testee")
    parser.add_argument("--only", metavar="GLOB", nargs="+", default=["*"], help="the names of checks to run")
    parser.add_argument("--results", metavar="FILE", type=Path, help="also write the results, as JSON")
    options = parser.parse_args(arguments)
    if options.testee == [] or (options.known and not options.testee):
        parser.error("--testee needs a command, and --known needs --testee")
    return options


def run(options: argparse.Namespace, selected: Callable[[str], bool]) -> dict[str, known.Verdict]:
    if options.testee:
        commands = {"custom": options.testee}
        differences = {"custom": known.load_differences(options.known)} if options.known else {}
    else:
        commands = {name: command_of(name) for name in options.language}
        differences = {name: known.load_differences(known.FOLDER / f"{name}.toml") for name in commands}
    with ExitStack() as stack:
        started = {
            name: stack.enter_context(closing(Testee(name, command)))
            for name, command in (commands | {"python": command_of("python")}).items()
        }
        release = reference.release()
        corpus = CORPUS / f"tf{release}"
        if not corpus.is_dir():
            recorded = ", ".join(sorted(folder.name.removeprefix("tf") for folder in CORPUS.iterdir()))
            raise SuiteError(f"there is no corpus for TensorFlow {release}: install one of {recorded}")
        print(f"TensorFlow {release}")
        testees = [started[name] for name in commands]
        for testee in testees:
            if lacking := [feature for feature in FEATURES if feature not in testee.features]:
                print(f"{testee.name} does not offer {', '.join(lacking)}")
        failures = runner.run_cases(load_cases(corpus), testees, started["python"], selected)
    failures["schema"] = runner.run_drift(selected)
    if not any(failures.values()):
        raise SuiteError(f"no check matches {shlex.join(options.only)}")
    verdicts = {}
    for name, outcomes in failures.items():
        expected = known.expected_failures(differences.get(name, []), release)
        verdicts[name] = known.judge(
            outcomes, {check: expected[check] for check in filter(selected, expected)}
        )
    return verdicts


def main(arguments: list[str] | None = None) -> int:
    options = parse_options(arguments)
    try:
        verdicts = run(options, lambda check: any(fnmatchcase(check, glob) for glob in options.only))
    except SuiteError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for name, verdict in verdicts.items():
        for check, failure in verdict.failed.items():
            print(f"FAILED {name} {check}\n{textwrap.indent(failure, '    ')}")
    for name, verdict in verdicts.items():
        print(
            f"{name}: {len(verdict.passed)} passed, {len(verdict.known)} known, {len(verdict.failed)} failed"
        )
    if options.results:
        options.results.parent.mkdir(parents=True, exist_ok=True)
        options.results.write_text(json.dumps({name: asdict(verdict) for name, verdict in verdicts.items()}))
    return int(any(verdict.failed for verdict in verdicts.values()))


if __name__ == "__main__":
    sys.exit(main())
