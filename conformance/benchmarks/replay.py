"""Replays profiles on TensorFlow's BFCAllocator and on bfckit's, side by side.

Exit status: 0 if bfckit meets the target on every profile, 1 if it does not or if an address differs,
2 if a profile cannot be replayed.
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

import bfckit
from conformance.benchmarks.profiles import training_profiles
from conformance.oracle import OracleError, TensorFlowAllocator

TARGET = 3.0
ROUNDS = 101
BASE_ADDRESS = 1 << 40

Addresses = NDArray[np.uint64]


class MismatchError(AssertionError):
    """The two allocators placed a request differently."""


@dataclass(frozen=True)
class Side:
    """One allocator, which lives through every pass."""

    replay: Callable[[], Addresses]
    deallocate: Callable[[int], None]

    def run_pass(self, unfreed: NDArray[np.intp]) -> tuple[int, Addresses]:
        """Times one replay in nanoseconds, then empties the heap off the clock."""
        start = time.perf_counter_ns()
        addresses = self.replay()
        elapsed = time.perf_counter_ns() - start
        for address in addresses[unfreed].tolist():
            self.deallocate(address)
        return elapsed, addresses


def make_sides(trace: bfckit.Trace) -> tuple[Side, Side]:
    """TensorFlow's side and bfckit's, with the recorded limit, growth on and the same regions."""
    if trace.limit_bytes is None:
        raise bfckit.InputError(f"the trace of {trace.allocator_name} records no limit")
    # Given the recorded use as well, bfckit would first take up what a mid-run profile found in use.
    requests = bfckit.Trace(size=trace.size, origin=trace.origin)
    theirs = TensorFlowAllocator(
        memory_limit=trace.limit_bytes,
        allow_growth=True,
        base_address=BASE_ADDRESS,
        gap=bfckit.VirtualMemory.GAP,
    )
    ours = bfckit.BFCAllocator(
        memory_limit=trace.limit_bytes,
        allow_growth=True,
        sub_allocator=bfckit.VirtualMemory(base_address=BASE_ADDRESS),
    )
    return (
        Side(lambda: theirs.replay(trace.size, trace.origin), theirs.deallocate_raw),
        Side(lambda: bfckit.replay(requests, ours).addresses, ours.deallocate_raw),
    )


def time_passes(trace: bfckit.Trace, sides: tuple[Side, Side], rounds: int) -> NDArray[np.int64]:
    """Gives nanoseconds by round and side, for passes in which neither side takes a region."""
    unfreed = np.setdiff1d(np.flatnonzero(trace.size), trace.origin)
    times: list[tuple[int, int]] = []
    previous = np.zeros(0, np.uint64)
    while len(times) < rounds:
        order = -1 if len(times) % 2 else 1
        passes = [side.run_pass(unfreed) for side in sides[::order]]
        (their_time, expected), (our_time, actual) = passes[::order]
        if len(wrong := np.flatnonzero(expected != actual)):
            event = wrong[0]
            raise MismatchError(f"event {event}: TensorFlow {expected[event]:#x}, bfckit {actual[event]:#x}")
        # A new region brings new addresses, so a pass that repeats the last one took none.
        if np.array_equal(expected, previous):
            times.append((their_time, our_time))
        previous = expected
    return np.array(times)


def benchmark(path: Path) -> float:
    """Prints one row, and gives the median ratio."""
    trace = bfckit.read_trace(path)
    # A free of memory from before the profile began is work for neither side.
    events = np.count_nonzero((trace.size > 0) | (trace.origin >= 0))
    if not events:
        raise bfckit.InputError(f"{path} holds no allocation")
    times = time_passes(trace, make_sides(trace), ROUNDS)
    theirs, ours = np.median(times, axis=0) / events
    low, ratio, high = np.percentile(times[:, 0] / times[:, 1], [25, 50, 75])
    print(f"{events:9,} {theirs:13.1f} {ours:9.1f} {ratio:6.2f}x  {low:5.2f} to {high:5.2f}  {path.name}")
    return float(ratio)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.benchmarks.replay", description=__doc__)
    parser.add_argument("profile", nargs="*", type=Path, help="default: two training runs, kept in build/")
    paths = parser.parse_args().profile or training_profiles()
    print(f"TensorFlow {tf.__version__}; medians of {ROUNDS} rounds; times are per event")
    print("   events TensorFlow ns bfckit ns   ratio       quartiles  profile")
    ratios = []
    for path in paths:
        try:
            ratios.append(benchmark(path))
        except (OracleError, bfckit.InputError) as error:
            print(error, file=sys.stderr)
            return 2
        except (MismatchError, MemoryError) as error:
            print(f"{path}: {error}", file=sys.stderr)
            return 1 if isinstance(error, MismatchError) else 2
    met = min(ratios) >= TARGET
    print(f"Every address is identical. The target of {TARGET:g}x is {'met' if met else 'MISSED'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
