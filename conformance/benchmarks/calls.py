"""Times one allocation and free from Python, beside cffi and pyarrow. Exit status 1 is a missed target."""

import sys
import timeit
from functools import partial

import cffi
import numpy as np
import pyarrow

import bfckit
from conformance.benchmarks.rounds import Ratio, interleave, verdict

CALLS = 20_000
ROUNDS = 51
SIZES = (64, 4096, 1 << 20)
# The name, the target, the peer's statement and bfckit's.
CASES = (
    (
        "raw beside cffi",
        3.0,
        "libc.free(libc.malloc(size))",
        "pool.deallocate_raw(pool.allocate_raw(64, size))",
    ),
    ("Buffer beside pyarrow", 2.0, "pyarrow.allocate_buffer(size)", "pool.allocate(size)"),
)


def main() -> int:
    ffi = cffi.FFI()
    ffi.cdef("void *malloc(size_t); void free(void *);")
    names = {"libc": ffi.dlopen(None), "pyarrow": pyarrow, "pool": bfckit.BFCAllocator("1GiB")}
    print(
        f"cffi {cffi.__version__}, pyarrow {pyarrow.__version__}; medians of {ROUNDS} rounds, with quartiles"
    )
    print(f"{'':22}{'bytes':>10}{'peer ns':>9}{'bfckit ns':>11}  ratio")
    met = []
    for name, target, *statements in CASES:
        ratios = []
        for size in SIZES:
            timers = {code: timeit.Timer(code, globals=names | {"size": size}) for code in statements}
            sides = {code: partial(timer.timeit, CALLS) for code, timer in timers.items()}
            theirs, ours = (seconds * 1e9 / CALLS for seconds in interleave(sides, ROUNDS).values())
            ratios.append(Ratio.of(theirs, ours))
            print(f"{name:22}{size:10,}{np.median(theirs):9.0f}{np.median(ours):11.0f}  {ratios[-1]}")
        met.append(verdict(f"{target:g}x", min(ratio.median for ratio in ratios) >= target))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
