"""Runs small TensorFlow jobs on a real BFC allocator, one to a process.

TensorFlow reads its allocator settings once, from the environment, so no two jobs can share a process.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from conformance import ROOT


class JobError(RuntimeError):
    """A job did not end the way it was meant to."""


@dataclass(frozen=True)
class Job:
    """One run of `python -m conformance.jobs`, or of another module."""

    arguments: str
    limit_mib: int
    runs_out: bool = False
    module: str = "conformance.jobs"

    @property
    def settings(self) -> dict[str, str]:
        return {
            "TF_CPP_MIN_LOG_LEVEL": "0",
            "TF_ENABLE_ONEDNN_OPTS": "0",  # oneDNN would put its own allocator in front.
            "TF_CPU_ALLOCATOR_USE_BFC": "true",
            "TF_CPU_BFC_MEM_LIMIT_IN_MB": str(self.limit_mib),
            "TF_BFC_MEMORY_DUMP": "dump",
        }

    @property
    def command(self) -> str:
        """The job as a shell command."""
        settings = " ".join(f"{name}={value}" for name, value in self.settings.items())
        return f"{settings} python -m {self.module} {self.arguments}"

    @contextmanager
    def run(self) -> Iterator["Output"]:
        """Runs the job in a temporary folder, which lasts as long as the context."""
        with tempfile.TemporaryDirectory() as folder:
            process = subprocess.run(
                [sys.executable, "-m", self.module, *self.arguments.split()],
                cwd=folder,
                env={**os.environ, **self.settings, "PYTHONPATH": str(ROOT)},
                capture_output=True,
                text=True,
            )
            if self.runs_out and (process.returncode == 0 or "ResourceExhaustedError" not in process.stderr):
                raise JobError(f"{self.command} did not run out of memory:\n{process.stderr}")
            if not self.runs_out and process.returncode != 0:
                raise JobError(f"{self.command} failed:\n{process.stderr}")
            yield Output(Path(folder), process.stderr)


@dataclass(frozen=True)
class Output:
    """What a finished job left behind."""

    folder: Path
    log: str

    def dump(self) -> bytes:
        """The last dump: a failed request writes one for each attempt, named by its time."""
        return max(self.folder.glob("dump_*")).read_bytes()

    def profile(self) -> bytes:
        (path,) = self.folder.rglob("*.xplane.pb")
        return path.read_bytes()

    def run_metadata(self) -> bytes:
        return (self.folder / "run_metadata.pb").read_bytes()
