"""Holds `bfckit explain` to xprof's memory view: the same figures, in far less time and memory.

Exit status: 0 if every figure is equal and both targets are met, else 1.
"""

import argparse
import json
import lzma
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from conformance import CORPUS
from conformance.benchmarks.logs import Command, explain, seconds
from conformance.benchmarks.profiles import recorded_profile
from conformance.jobs import Job

LARGE_JOB = Job("train transformer --batch 8 --steps 220 --profile from-start", 1024)
LEAST_BYTES = 100 * 10**6
TIME_TARGET = 10
MEMORY_TARGET = 5
ROUNDS = 3
VIEW = Path(__file__).with_name("xprof_view.py")


def figures_agree(path: Path, xprof_python: str) -> bool:
    """Prints one row."""
    output = subprocess.run([xprof_python, VIEW, path], capture_output=True, check=True).stdout
    theirs = {
        name: (
            summary["peakStats"]["peakBytesInUse"],
            summary["numAllocations"],
            summary["numDeallocations"],
            summary["peakBytesUsageLifetime"],
            summary["memoryCapacity"],
        )
        for name, summary in json.loads(output).items()
    }
    names = ("peak_bytes", "allocation_count", "deallocation_count", "lifetime_peak_bytes", "limit_bytes")
    report = json.loads(subprocess.check_output([*explain(path).words, "--json"]))
    ours = {usage["allocator_name"]: tuple(usage[name] for name in names) for usage in report["usage"]}
    for figures in ours.values():
        print(*(f"{int(figure):13,}" for figure in figures), "", path.name)
    if ours != theirs:
        print(f"DIFFERENT: xprof gives {theirs}")
    return ours == theirs


def meets_targets(path: Path, xprof_python: str) -> bool:
    ours, theirs = explain(path), Command(xprof_python, VIEW, path)
    times = [(seconds(ours), seconds(theirs)) for _ in range(ROUNDS)]
    ratios = sorted(their_time / our_time for our_time, their_time in times)
    our_time, their_time = map(statistics.median, zip(*times, strict=True))
    speed, memory = statistics.median(ratios), theirs.peak_megabytes / ours.peak_megabytes
    print(f"\n{path.name}, {path.stat().st_size / 1e6:.0f} MB; whole processes, medians of {ROUNDS} rounds")
    print(f"bfckit {our_time:6.2f} s {ours.peak_megabytes:6.0f} MB")
    print(f"xprof  {their_time:6.2f} s {theirs.peak_megabytes:6.0f} MB")
    print(f"Time: {speed:.1f}x ({ratios[0]:.1f} to {ratios[-1]:.1f}), target {TIME_TARGET}x")
    print(f"Memory: {memory:.1f}x, target {MEMORY_TARGET}x")
    return speed >= TIME_TARGET and memory >= MEMORY_TARGET


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.benchmarks.memory_view", description=__doc__)
    parser.add_argument("profile", nargs="?", type=Path, help="default: a training run, kept in build/")
    parser.add_argument("--xprof-python", default=sys.executable, help="the Python that has xprof")
    options = parser.parse_args()
    large = options.profile or recorded_profile("large", LARGE_JOB)
    if large.stat().st_size < LEAST_BYTES:
        parser.error(f"the targets are for an uncompressed profile of 100 MB or more, which {large} is not")

    print(*(f"{title:>13}" for title in ("peak", "allocations", "frees", "lifetime peak", "limit")))
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for packed in sorted(CORPUS.glob("*/*.xplane.pb.xz")):
            paths.append(Path(folder, f"{packed.parent.name}_{packed.stem}"))
            paths[-1].write_bytes(lzma.decompress(packed.read_bytes()))
        agree = [figures_agree(path, options.xprof_python) for path in (*paths, large)]
    print(f"{sum(agree)} of {len(agree)} profiles have xprof's figures.")
    met = meets_targets(large, options.xprof_python)
    print(f"The targets are {'met' if met else 'MISSED'}.")
    return 0 if met and all(agree) else 1


if __name__ == "__main__":
    sys.exit(main())
