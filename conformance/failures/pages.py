"""Keeps the output in the manual true. `python -m conformance.failures.pages` writes it again."""

import re
import subprocess
import sys
from pathlib import Path

from conformance import CORPUS, ROOT
from conformance.manual import PAGES

_EXAMPLE = re.compile(r"```console\n\$ bfckit ([^\n]+)\n.*?```", re.DOTALL)

PAGES_WITH_OUTPUT = [page for page in PAGES if _EXAMPLE.search(page.read_text())]


def with_real_output(page: Path) -> str:
    """Return the page with each example's output as the command gives it now."""
    return _EXAMPLE.sub(
        lambda match: f"```console\n$ bfckit {match[1]}\n{_output(match[1])}```", page.read_text()
    )


def refresh_pages() -> None:
    for page in PAGES_WITH_OUTPUT:
        page.write_text(with_real_output(page))


def _output(arguments: str) -> str:
    """A path is from the root if it starts with `conformance/`, and otherwise from the recorded failures."""
    folder = ROOT if "conformance/" in arguments else CORPUS / "failures"
    command = [sys.executable, "-m", "bfckit", *arguments.split()]
    done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
    # `replay` ends with 1 if the run does not fit.
    if done.stderr or done.returncode not in (0, 1):
        raise RuntimeError(f"bfckit {arguments} ended with {done.returncode}: {done.stderr}")
    return done.stdout


if __name__ == "__main__":
    refresh_pages()
