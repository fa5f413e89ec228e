"""The tables of docs/benchmarks.md."""

import os
import platform
import re
import shlex
import subprocess
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from conformance import ROOT
from conformance.benchmarks.row import Row
from conformance.sections import with_section

PAGE = ROOT / "docs" / "benchmarks.md"


def compiler() -> str:
    """Names the compiler that builds the core, which need not be the one that built Python."""
    command = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))[0]
    return f"{Path(command).name} {subprocess.check_output([command, '-dumpversion'], text=True).strip()}"


def machine() -> str:
    """Describes this machine, which runs Linux."""
    processors = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", processors, re.MULTILINE)
    kind = "virtual " if re.search(r"\bhypervisor\b", processors) else ""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{len(os.sched_getaffinity(0))} {kind}CPUs ({model[1] if model else platform.machine()}),"
        f" {memory / 2**30:.0f} GiB, {platform.system()},"
        f" Python {platform.python_version()}, {compiler()}"
    )


def long_table(rows: Sequence[Row]) -> str:
    """One line for each row."""
    lines = [row.cells() | ({"Target": _missed(row.cells()["Target"])} if row.missed else {}) for row in rows]
    return _markdown(lines)


def wide_table(rows: Sequence[Row]) -> str:
    """One line for each work, with a column for each aspect or peer."""
    lines: dict[str, dict[str, str]] = {}
    for row in rows:
        cell = row.cells()["Ratio" if row.peer else "bfckit"]
        line = lines.setdefault(row.work, {"Work": row.work})
        line[row.aspect.capitalize() or row.peer] = _missed(cell) if row.missed else cell
    return _markdown(list(lines.values()))


def rewrite(page: Path, group: str, table: str) -> None:
    page.write_text(with_section(page.read_text("utf-8"), group, f"{table}\n\nOn {machine()}."), "utf-8")


def _missed(cell: str) -> str:
    return f"**{cell}, missed**"


def _markdown(lines: Sequence[dict[str, str]]) -> str:
    titles = [title for title in lines[0] if any(line[title] for line in lines)]
    rule = "|".join("---" if title in ("Work", "Peer") else "--:" for title in titles)
    head, *body = (" | ".join(cells) for cells in (titles, *([line[t] for t in titles] for line in lines)))
    return "\n".join([f"| {head} |", f"|{rule}|", *(f"| {line} |" for line in body)])
