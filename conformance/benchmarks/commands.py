"""Sides that are whole processes, start-up included."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from conformance.benchmarks.row import Samples


class Command:
    """Keeps the output of its last run, and the peak resident memory of each."""

    def __init__(self, *words: str | Path) -> None:
        self.output = b""
        self._words = words
        self._peaks: list[int] = []

    def __call__(self) -> float:
        # Into /dev/null, grep would stop at the first match.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(
                self._words, stdout=output, stderr=errors, env=os.environ | {"LC_ALL": "C"}
            )
            _, status, usage = os.wait4(process.pid, 0)
            elapsed = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                errors.seek(0)
                raise ChildProcessError(
                    f"{' '.join(map(str, self._words))} failed:\n{errors.read().decode()}"
                )
            output.seek(0)
            self.output = output.read()
        self._peaks.append(usage.ru_maxrss * 1024)
        return elapsed

    @property
    def peak_bytes(self) -> Samples:
        """By round, without the warm-up."""
        return np.array(self._peaks[1:], np.float64)


def bfckit_command(*words: str | Path) -> Command:
    return Command(sys.executable, "-m", "bfckit", *words)


def xprof_view(profile: Path) -> Command:
    return Command(sys.executable, Path(__file__).with_name("xprof_view.py"), profile)
