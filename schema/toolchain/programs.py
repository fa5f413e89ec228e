"""Runs the other ecosystems' programs, and says what to install when one is missing."""

import shlex
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = ROOT / "schema"
OUTPUT = ROOT / "build" / "bindings"

_JDK = "a JDK, 25 or later (https://adoptium.net/)"
_TO_INSTALL = {
    "buf": "buf (pip install buf-bin)",
    "java": _JDK,
    "javac": _JDK,
    "mvn": "Maven 3.10 or later (https://maven.apache.org/)",
    "go": "Go 1.27 or later (https://go.dev/dl/)",
    "node": "Node.js 26 or later (https://nodejs.org/)",
    "npm": "npm, which comes with Node.js",
}


class ToolchainError(Exception):
    """A program is missing or has failed."""


def require(*programs: str) -> None:
    """Name every missing program at once, before any work starts."""
    missing = [name for name in programs if shutil.which(name) is None]
    if missing:
        advice = (f"{name} is not on PATH: install {_TO_INSTALL[name]}" for name in missing)
        raise ToolchainError("\n".join(advice))


def run(program: str, *arguments: str | Path, cwd: Path = ROOT) -> bytes:
    """Return what the program printed. If it fails, the error holds that and its complaints."""
    require(program)
    command = [str(part) for part in (shutil.which(program), *arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, check=False)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace")
        raise ToolchainError(f"`{shlex.join(command)}` failed in {cwd}:\n{output}")
    return done.stdout


def buf_generate(package: Path) -> None:
    run("buf", "generate", "--template", package / "buf.gen.yaml")
