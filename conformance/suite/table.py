"""Prints the results as a table of language by TensorFlow release, and holds the manual to it."""

import argparse
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from conformance import ROOT
from conformance.sections import with_section
from conformance.suite import known
from conformance.suite.languages import LANGUAGES

PAGE = ROOT / "docs" / "conformance.md"
# For each release: what `python -m conformance.suite --results` wrote, if anything.
Results = Mapping[str, dict[str, known.Verdict]]


def results_table(results: Results) -> str:
    rows = [["", *(f"TensorFlow {release}" for release in results)]]

    def add(title: str, name: str, counts: Callable[[str], bool]) -> None:
        rows.append([title, *(_cell(verdicts.get(name), counts) for verdicts in results.values())])

    for name, title in LANGUAGES.items():
        add(title, name, lambda check: not check.startswith("builders/"))
    add("Builders, Java against Python", "java", lambda check: check.startswith("builders/"))
    add("Drift", "schema", lambda check: True)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)


def differences_table() -> str:
    lines = ["| Language | Difference |", "|---|---|"]
    for name, title in LANGUAGES.items():
        for each in known.load_differences(known.FOLDER / f"{name}.toml"):
            where = f" (beside TensorFlow {', '.join(each.releases)})" if each.releases else ""
            lines.append(f"| {title}{where} | {' '.join(each.reason.split())} |")
    return "\n".join(lines) + "\n"


def _cell(verdict: known.Verdict | None, counts: Callable[[str], bool]) -> str:
    if verdict is None:
        return "NOT RUN"
    groups = {"pass": verdict.passed, "known": verdict.known, "FAIL": list(verdict.failed)}
    totals = {word: sum(map(counts, checks)) for word, checks in groups.items()}
    return ", ".join(f"{total} {word}" for word, total in totals.items() if total) or "NOT RUN"


def _load(path: Path) -> dict[str, known.Verdict]:
    if not path.exists():
        return {}
    return {name: known.Verdict(**verdict) for name, verdict in json.loads(path.read_bytes()).items()}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.suite.table", description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files named RELEASE.json")
    parser.add_argument("--page", type=Path, default=PAGE)
    parser.add_argument("--update", action="store_true", help="write the page instead of checking it")
    options = parser.parse_args(arguments)
    table = results_table({path.stem: _load(path) for path in options.results})
    print(table, end="", flush=True)
    if "FAIL" in table or "NOT RUN" in table:
        sys.exit("error: some checks failed or did not run")
    page = options.page.read_text(encoding="utf-8")
    fresh = with_section(with_section(page, "results", table), "known differences", differences_table())
    if options.update:
        options.page.write_text(fresh, encoding="utf-8")
    elif fresh != page:
        sys.exit(f"error: the tables in {options.page} are stale: run `nox -s conformance -- --update`")


if __name__ == "__main__":
    main()
