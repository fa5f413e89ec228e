"""NumPy on the pool, beside its default allocator, a tuned glibc and mimalloc."""

import ctypes.util
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

import numpy as np

from bfckit.sizes import format_size, parse_size
from conformance import ROOT
from conformance.benchmarks.rounds import interleave
from conformance.benchmarks.row import Row, Samples, release

SIZES = ("8", "256", "4K", "32K", "128K", "256K", "512K", "1M", "4M", "16M", "64M", "256M", "1G")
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


def measure(arguments: list[str], rounds: int) -> list[Samples]:
    """The processes are new each time, since malloc learns from its past."""
    library = ctypes.util.find_library("mimalloc")
    if library is None:
        raise FileNotFoundError("mimalloc is missing: install libmimalloc-dev")
    command = [sys.executable, "-m", "conformance.benchmarks.numpy_work", *arguments]
    start = partial(subprocess.Popen, command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with ExitStack() as stack:
        plain, tuned, preloaded = (
            stack.enter_context(start(env=os.environ | QUIET | settings, text=True))
            for settings in ({}, TUNED_GLIBC, {"LD_PRELOAD": library})
        )
        workers = {"default": plain, "pool": plain, "tuned": tuned, "mimalloc": preloaded}
        sides = (partial(ask, worker, side) for side, worker in workers.items())
        return interleave(*sides, rounds=rounds)


def compare(
    work: str, arguments: list[str], rounds: int, target: float | None, starts: int = 1
) -> Iterator[Row]:
    default, ours, glibc, mimalloc = np.hstack([measure(arguments, rounds) for _ in range(starts)])
    yield Row(work, f"NumPy {release('numpy')}", default, ours, target)
    yield Row(work, "Tuned glibc", glibc, ours)
    yield Row(work, "mimalloc", mimalloc, ours)


def rows(*sizes: str) -> Iterator[Row]:
    short = [parse_size(size) for size in sizes or SIZES]
    for expression, chosen in {
        "short": short,
        "long": [size for size in short if size in FAST_SIZES],
    }.items():
        for size in chosen:
            calls = max(1, (8 << 20) // max(size, 4096))
            yield from compare(
                f"{expression.capitalize()} expression, {format_size(size)}",
                [expression, str(size), str(calls)],
                rounds=51 if size <= 4 << 20 else 15 if size < 256 << 20 else 3,
                target=FAST_TARGET if size in FAST_SIZES else LEAST_RATIO,
                # Where a process's code and data land is worth a few percent, which shows on tiny arrays.
                starts=5 if size < 4096 else 1,
            )
    yield from compare("`GaussianMixture`", ["mixture", "0", "1"], rounds=11, target=None)
