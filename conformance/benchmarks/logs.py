"""Times `bfckit explain` on logs, each beside its peer. Needs grep, TensorFlow and 1 GB of disk.

Exit status: 0 if every target is met, 1 if one is not.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bfckit
from conformance.benchmarks.made_logs import write_failures, write_training

ROUNDS = 5
MOST_MEGABYTES = 200
ORDINARY_LOG = Path(__file__).parents[1] / "corpus" / "tf2.22" / "training.log"
CHUNK_LINE = re.compile(r"(InUse|Free ) at ([0-9a-f]+) of size (\d+)")


class Command:
    """A whole process, start-up included."""

    def __init__(self, *words: str | Path) -> None:
        self.words = words
        self.peak_megabytes = 0.0

    def __call__(self) -> None:
        # Into /dev/null, grep would stop at the first match.
        with tempfile.TemporaryFile() as output:
            settings = {**os.environ, "LC_ALL": "C"}
            process = subprocess.Popen(self.words, stdout=output, stderr=output, env=settings)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, self.words)
        unit = 1 if sys.platform == "darwin" else 1024
        self.peak_megabytes = max(self.peak_megabytes, usage.ru_maxrss * unit / 1e6)


def explain(path: Path) -> Command:
    return Command(sys.executable, "-m", "bfckit", "explain", path)


def regex_loop(path: Path) -> int:
    chunks = []
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            if found := CHUNK_LINE.search(line):
                chunks.append((found[1] == "InUse", int(found[2], 16), int(found[3])))
    return len(chunks)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(name: str, ours: Callable[[], object], peer: Callable[[], object], target: float) -> bool:
    """Prints one row, and says whether our time is at most `target` times the peer's."""
    times = [(seconds(ours), seconds(peer)) for _ in range(ROUNDS + 1)][1:]
    ratios = sorted(our_time / their_time for our_time, their_time in times)
    our_time, their_time = map(statistics.median, zip(*times, strict=True))
    ratio = statistics.median(ratios)
    memory = f"{ours.peak_megabytes:7.0f}" if isinstance(ours, Command) else f"{'':7}"
    spread = f"{ratios[0]:6.3f} to {ratios[-1]:6.3f}"
    print(
        f"{our_time:8.3f} {their_time:7.3f} {ratio:6.3f} {spread} {target:7.3f} {memory}  {name}", flush=True
    )
    return ratio <= target


def main() -> int:
    argparse.ArgumentParser(prog="python -m conformance.benchmarks.logs", description=__doc__).parse_args()
    print(f"Medians of {ROUNDS} rounds; a ratio is bfckit's time over the peer's")
    print("bfckit s  peer s  ratio            range  target peak MB  work and peer")
    importing = Command(sys.executable, "-c", "import tensorflow")
    met = [compare("an ordinary log; import tensorflow", explain(ORDINARY_LOG), importing, 0.1)]
    with tempfile.TemporaryDirectory() as folder:
        path, smaller = Path(folder, "train.log"), Path(folder, "smaller.log")
        for name, line_end in [("1 GB of training", "\n"), ("1 GB in one line", "\r")]:
            write_training(path, 10**9, line_end)
            ours = explain(path)
            met.append(compare(f"{name}; grep -c", ours, Command("grep", "-c", "ran out of memory", path), 3))
            met.append(ours.peak_megabytes < MOST_MEGABYTES)

        write_failures(smaller, 1000, 20)
        write_failures(path, 10_000, 20)
        met.append(compare("10,000 incidents; 1,000 incidents", explain(path), explain(smaller), 10))

        write_failures(path, 1, 1_000_000)
        if bfckit.read_heap(path).chunk_count != regex_loop(path):
            raise AssertionError("bfckit and the loop find different chunks")
        name = "1M chunk lines; a regular expression, both in this process"
        met.append(compare(name, lambda: str(bfckit.explain(path)), lambda: regex_loop(path), 1 / 3))
    print("Every target is met." if all(met) else "A target is MISSED.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
