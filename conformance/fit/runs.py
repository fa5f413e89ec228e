"""Real training runs, each in a child of one process that has imported TensorFlow and done no more.

TensorFlow makes its allocator and threads on first use, so each child has its own, as a new process would.
`Run.trace` checks that from the profile.
"""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import bfckit
from conformance.jobs import Job, JobError

MIB = 1 << 20
RAN_OUT = 3


@dataclass(frozen=True)
class Run:
    model: str
    batch: int
    steps: int
    limit_mib: int

    def finishes(self) -> bool:
        """Run without the profiler, and tell whether the memory sufficed."""
        with tempfile.TemporaryDirectory() as folder:
            return self._run_in(Path(folder), None)

    def trace(self) -> bfckit.Trace | None:
        """Run with the profiler, and return the trace if the memory sufficed."""
        with tempfile.TemporaryDirectory() as folder:
            if not self._run_in(Path(folder), "from-start"):
                return None
            trace = bfckit.read_trace(folder)
        if trace.limit_bytes != self.limit_mib * MIB or bfckit.replay(trace).report.replay.initial_bytes:
            raise JobError(f"{self} did not get an allocator of its own")
        return trace

    def _run_in(self, folder: Path, profile: str | None) -> bool:
        child = multiprocessing.get_context("fork").Process(
            target=self._train, args=(_trainer(), folder, profile)
        )
        child.start()
        child.join()
        if child.exitcode not in (0, RAN_OUT):
            raise JobError(f"{self} ended with status {child.exitcode}:\n{(folder / 'log').read_text()}")
        return child.exitcode == 0

    def _train(self, train: Callable[..., None], folder: Path, profile: str | None) -> None:
        import tensorflow as tf

        os.chdir(folder)
        os.environ.update(Job("", self.limit_mib).settings)
        with open("log", "w") as log:
            os.dup2(log.fileno(), sys.stderr.fileno())
        try:
            train(self.model, self.batch, self.steps, profile)
        except tf.errors.ResourceExhaustedError:
            sys.exit(RAN_OUT)


@cache
def _trainer() -> Callable[..., None]:
    os.environ.update(Job("", 0).settings)  # Some are read on import.
    from conformance.jobs.__main__ import train

    return train
