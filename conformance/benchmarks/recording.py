"""Times what recording adds to a NumPy loop, beside what memray adds. Exit status 1 is a missed target."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import memray
import numpy as np

import bfckit
from bfckit.sizes import format_size
from conformance.benchmarks.numpy_work import Work, arithmetic, seconds_per_call
from conformance.benchmarks.rounds import Ratio, interleave, verdict

TARGET = 2.0
CALLS = 10_000
ROUNDS = 31
# NumPy caches blocks below 1 KiB, so memray sees no event for them.
SIZES = (1024, 4096, 16384)


def under_memray(work: Work) -> float:
    with tempfile.TemporaryDirectory() as folder, memray.Tracker(Path(folder, "capture.bin")):
        return seconds_per_call(work, CALLS)


def on_pool(work: Work, pool: bfckit.Allocator, records: bool) -> float:
    with (
        bfckit.numpy_allocator(bfckit.RecordingAllocator(pool) if records else pool),
        bfckit.annotate("loop"),
    ):
        return seconds_per_call(work, CALLS)


def main() -> int:
    print(f"memray {memray.__version__}; medians of {ROUNDS} rounds, with quartiles; times are per iteration")
    print("    arrays  loop ns  memray adds  recorder adds  ratio")
    ratios = []
    for size in SIZES:
        work, pool = arithmetic(size), bfckit.BFCAllocator("1GiB")
        sides = {
            "default": partial(seconds_per_call, work, CALLS),
            "memray": partial(under_memray, work),
            "pool": partial(on_pool, work, pool, False),
            "recorder": partial(on_pool, work, pool, True),
        }
        times = {side: seconds * 1e9 for side, seconds in interleave(sides, ROUNDS).items()}
        theirs = times["memray"] - times["default"]
        # The pool's own cost is charged to the recorder, but not its gain. Noise can exceed both.
        ours = np.maximum(times["recorder"] - np.minimum(times["default"], times["pool"]), 1)
        ratios.append(Ratio.of(theirs, ours))
        loop, their_ns, our_ns = np.median([times["default"], theirs, ours], axis=1)
        print(f"{format_size(size):>10}{loop:9.0f}{their_ns:13.0f}{our_ns:15.0f}  {ratios[-1]}")
    return 0 if verdict("half of what memray adds", min(ratio.median for ratio in ratios) >= TARGET) else 1


if __name__ == "__main__":
    sys.exit(main())
