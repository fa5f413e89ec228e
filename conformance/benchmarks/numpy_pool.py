"""Times NumPy on the pool beside its default allocator, a tuned glibc and mimalloc. It needs Linux.

Exit status: 0 if both targets are met, 1 if not, 2 if mimalloc is missing.
"""

import argparse
import ctypes.util
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from bfckit.sizes import format_size, parse_size
from conformance import ROOT
from conformance.benchmarks.numpy_work import EXPRESSIONS
from conformance.benchmarks.rounds import Ratio, interleave, verdict

SIZES = ["8", "256", "4K", "32K", "128K", "256K", "512K", "1M", "4M", "16M", "64M", "256M", "1G"]
FAST_SIZES, FAST_TARGET = range(256 << 10, (1 << 20) + 1), 5.0
LEAST_RATIO = 1 / 1.1
# 32 MiB is the highest mmap threshold that glibc takes.
TUNED_GLIBC = {"MALLOC_TRIM_THRESHOLD_": str(1 << 34), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
QUIET = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}


def ask(worker: "subprocess.Popen[str]", side: str) -> float:
    assert worker.stdin is not None
    assert worker.stdout is not None
    print(side, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def compare(label: str, arguments: list[str], rounds: int, mimalloc: str) -> float:
    """Prints a row and gives the pool's ratio. The processes are new, since malloc learns from its past."""
    command = [sys.executable, "-m", "conformance.benchmarks.numpy_work", *arguments]
    with ExitStack() as stack:
        plain, tuned, preloaded = (
            stack.enter_context(
                subprocess.Popen(
                    command,
                    env=os.environ | QUIET | settings,
                    cwd=ROOT,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for settings in ({}, TUNED_GLIBC, {"LD_PRELOAD": mimalloc})
        )
        workers = {"default": plain, "pool": plain, "tuned": tuned, "mimalloc": preloaded}
        times = interleave({side: partial(ask, worker, side) for side, worker in workers.items()}, rounds)
    default = times.pop("default")
    ratios = [Ratio.of(default, each) for each in times.values()]
    print(
        f"{label:>16}{np.median(default) * 1e6:14,.2f}", *(f"{ratio!s:>24}" for ratio in ratios), flush=True
    )
    return ratios[0].median


def sweep(expression: str, sizes: list[int], mimalloc: str) -> list[float]:
    print(f"The {expression} expression, {EXPRESSIONS[expression]}")
    ratios = []
    for size in sizes:
        calls = max(1, (8 << 20) // max(size, 4096))
        rounds = 51 if size <= 4 << 20 else 15 if size < 256 << 20 else 3
        ratios.append(compare(format_size(size), [expression, str(size), str(calls)], rounds, mimalloc))
    return ratios


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.benchmarks.numpy_pool", description=__doc__)
    parser.add_argument("size", nargs="*", default=SIZES, help="of one array; 1G needs 16 GiB of memory")
    parser.add_argument("--mimalloc", type=Path, help="the shared library, if the system has none")
    options = parser.parse_args()
    mimalloc = (
        str(options.mimalloc.resolve(strict=True))
        if options.mimalloc
        else ctypes.util.find_library("mimalloc")
    )
    if mimalloc is None:
        parser.error("mimalloc is missing: install libmimalloc-dev, or give --mimalloc")

    print(f"NumPy {np.__version__}; times as fast as the default allocator; medians, with quartiles")
    print(f"{'':16}{'default µs':>14}", *(f"{name:>24}" for name in ("bfckit", "tuned glibc", "mimalloc")))
    sizes = [parse_size(size) for size in options.size]
    short = sweep("short", sizes, mimalloc)
    long = sweep("long", [size for size in sizes if size in FAST_SIZES], mimalloc)
    print("scikit-learn")
    compare("GaussianMixture", ["mixture", "0", "1"], 11, mimalloc)

    met = [verdict("no size more than 10% slower", min(short + long) >= LEAST_RATIO)]
    if fast := long + [ratio for size, ratio in zip(sizes, short, strict=True) if size in FAST_SIZES]:
        met.append(verdict(f"{FAST_TARGET:g}x from 256 KiB to 1 MiB", min(fast) >= FAST_TARGET))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
