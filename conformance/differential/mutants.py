"""Shows that the differential test can fail: each changed rule must be caught, live and by the digests.

It builds a copy of the tree, so it needs Cython and setuptools beside TensorFlow.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from conformance import ROOT
from conformance.differential.sequence import Sequence

CORE = Path("cython_core/bfckit/_core")
OPERATIONS = 300_000
LONGEST_SHRUNK = 12


class Mutant(NamedTuple):
    name: str
    file: str
    old: str
    new: str


MUTANTS = (
    Mutant("tie-break", "hole_tree.pxd", "one.address < other.address", "one.address > other.address"),
    Mutant("split rule", "pool.pxd", "size - rounded >= min(", "size - rounded > min("),
    Mutant("growth rule", "growth.pyx", "if target == growth.target and target <", "if target <"),
)


class MutantError(RuntimeError):
    """A mutant could not be made, or was not caught."""


class Copy:
    """The sources of bfckit in a folder of their own, built into its `lib`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in ("python/bfckit", "cython_core"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
        for name in ("setup.py", "pyproject.toml", "README.md"):
            shutil.copy(ROOT / name, folder)

    def python(self, *arguments: str, status: int = 0, cwd: Path = ROOT) -> str:
        env = os.environ | {"PYTHONPATH": str(self.folder / "lib"), "CFLAGS": "-O0 -g0"}
        done = subprocess.run([sys.executable, *arguments], cwd=cwd, env=env, capture_output=True, text=True)
        if done.returncode != status:
            output = done.stdout + done.stderr
            raise MutantError(
                f"`{' '.join(arguments)}` gave status {done.returncode}, not {status}:\n{output}"
            )
        return done.stdout

    def build(self) -> None:
        self.python("setup.py", "-q", "build", "--build-lib", "lib", cwd=self.folder)

    def differential(self, *arguments: str, status: int) -> str:
        return self.python("-m", "conformance.differential", *arguments, status=status)


def mutated(text: str, mutant: Mutant) -> str:
    if text.count(mutant.old) != 1:
        raise MutantError(f"{mutant.file} holds {mutant.old!r} {text.count(mutant.old)} times, not once")
    return text.replace(mutant.old, mutant.new)


def catch(copy: Copy, mutant: Mutant) -> None:
    source = copy.folder / CORE / mutant.file
    original = source.read_text(encoding="utf-8")
    source.write_text(mutated(original, mutant), encoding="utf-8")
    copy.build()
    source.write_text(original, encoding="utf-8")

    folder = copy.folder / mutant.name
    live = copy.differential("--operations", str(OPERATIONS), "--save-in", str(folder), status=1)
    # A crash has status 1 as well.
    saved = [Sequence.from_text(path.read_text(encoding="utf-8")) for path in folder.glob("*.jsonl")]
    if not saved or len(saved[0].operations) > LONGEST_SHRUNK:
        raise MutantError(f"the changed {mutant.name} left no short sequence:\n{live}")
    recorded = copy.differential("--check-digests", status=1)
    if "is not answered as recorded" not in recorded:
        raise MutantError(f"the digests did not catch the changed {mutant.name}:\n{recorded}")
    print(f"== The changed {mutant.name} is caught. {recorded.splitlines()[-1]}")
    print(live.rpartition("Run it again")[0], flush=True)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        copy = Copy(Path(folder))
        try:
            # Unchanged, the copy has to pass: otherwise a catch would prove nothing.
            copy.build()
            copy.differential("--check-digests", status=0)
            copy.differential("--operations", str(OPERATIONS), status=0)
            for mutant in MUTANTS:
                catch(copy, mutant)
        except MutantError as error:
            print(error, file=sys.stderr)
            return 1
    print(f"All {len(MUTANTS)} mutants are caught.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
