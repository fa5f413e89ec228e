"""Keeps the reports in the manual true. `python -m conformance.failures.pages` writes them again."""

import re
import subprocess
import sys
from pathlib import Path

from conformance import CORPUS, ROOT

PAGES = [
    *(ROOT / "docs" / f"{name}.md" for name in ("explain", "profiles", "diff")),
    *sorted((ROOT / "docs" / "causes").glob("*.md")),
]

_EXAMPLE = re.compile(r"```console\n\$ bfckit ((?:explain|diff)(?: \S+)+)\n.*?```", re.DOTALL)


def with_real_output(page: Path) -> str:
    """Return the page with each example's output as the command gives it now."""
    return _EXAMPLE.sub(
        lambda match: f"```console\n$ bfckit {match[1]}\n{_output(match[1])}```", page.read_text()
    )


def refresh_pages() -> None:
    for page in PAGES:
        page.write_text(with_real_output(page))


def _output(arguments: str) -> str:
    command = [sys.executable, "-m", "bfckit", *arguments.split()]
    return subprocess.check_output(command, cwd=CORPUS / "failures", text=True)


if __name__ == "__main__":
    refresh_pages()
