"""Times bfckit beside its peers. A group that runs whole rewrites its table in docs/benchmarks.md.

Exit status: 0 if every target is met, 1 if one is missed or the sides' results differ, 2 if a benchmark
cannot run.
"""

import argparse
import sys

from conformance.benchmarks import page, runner

MAIN = "replay mimalloc tracking churn threads calls dumps messages xprof chunk_lines"
OTHERS = ["logs", "fit", "html", "numpy", "recording", "convert"]
GROUPS = {"main": MAIN.split()} | {name: [name] for name in OTHERS}
TABLES = {"html": page.wide_table, "numpy": page.wide_table}


def main() -> int:
    choices = {"all": [name for names in GROUPS.values() for name in names]} | GROUPS
    choices |= {name: [name] for name in GROUPS["main"]}
    parser = argparse.ArgumentParser(prog="python -m conformance.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(choices)}; by default, main")
    parser.add_argument(
        "--on", nargs="+", default=[], metavar="INPUT", help="your own profiles, or array sizes for numpy"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(choices):
        parser.error(f"there is no benchmark {min(unknown)!r}; choose from {', '.join(choices)}")
    chosen = {name for choice in options.names or ["main"] for name in choices[choice]}

    print(f"On {page.machine()}. A ratio is the peer's cost over bfckit's: the median, and the quartiles.")
    print(runner.HEADING, flush=True)
    worst = 0
    for group, names in GROUPS.items():
        results = [runner.run(name, options.on) for name in names if name in chosen]
        worst = max([worst, *(status for _, status in results)])
        if not options.on and sum(bool(rows) for rows, _ in results) == len(names):
            table = TABLES.get(group, page.long_table)([row for rows, _ in results for row in rows])
            page.rewrite(page.PAGE, group, table)
    return worst


if __name__ == "__main__":
    sys.exit(main())
