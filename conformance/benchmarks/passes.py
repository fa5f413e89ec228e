"""Passes of one trace through bfckit's allocator and through a native one."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

import bfckit
from conformance.benchmarks.profiles import training_profiles
from conformance.benchmarks.rounds import Check, MismatchError, Timed, duel, require_equal
from conformance.benchmarks.row import Samples, release
from conformance.oracle.allocator import NativeAllocator, TensorFlowAllocator

BASE_ADDRESS = 1 << 40
TENSORFLOW = f"TensorFlow {release('tensorflow')}"

AnyAllocator: TypeAlias = bfckit.Allocator | NativeAllocator
Addresses = NDArray[np.uint64]


def training_traces(given: Sequence[str]) -> Iterator[tuple[str, bfckit.Trace, int]]:
    """Yields the name, the requests and the limit of each profile."""
    for name, path in training_profiles(given).items():
        trace = bfckit.read_trace(path)
        if trace.limit_bytes is None or not trace.allocation_count:
            raise bfckit.InputError(f"{path} records no limit, or no allocation")
        # Given the recorded use as well, bfckit would first take up what a mid-run profile found in use.
        yield name, bfckit.Trace(size=trace.size, origin=trace.origin), trace.limit_bytes


def our_pool(limit: int, allow_growth: bool = True) -> bfckit.BFCAllocator:
    memory = bfckit.VirtualMemory(base_address=BASE_ADDRESS)
    return bfckit.BFCAllocator(limit, allow_growth=allow_growth, sub_allocator=memory)


def twin_pools(limit: int, allow_growth: bool = True) -> tuple[TensorFlowAllocator, bfckit.BFCAllocator]:
    """Gives TensorFlow's allocator and bfckit's, with the same regions."""
    theirs = TensorFlowAllocator(
        memory_limit=limit, allow_growth=allow_growth, base_address=BASE_ADDRESS, gap=bfckit.VirtualMemory.GAP
    )
    return theirs, our_pool(limit, allow_growth)


def replay(trace: bfckit.Trace, allocator: AnyAllocator) -> Addresses:
    if isinstance(allocator, NativeAllocator):
        return allocator.replay(trace.size, trace.origin)
    return bfckit.replay(trace, allocator).addresses


def unfreed(trace: bfckit.Trace) -> NDArray[np.intp]:
    return np.setdiff1d(np.flatnonzero(trace.size), trace.origin)


def require_served(trace: bfckit.Trace, addresses: Addresses) -> None:
    """The check for addresses that nothing determines."""
    if not np.array_equal(addresses > 0, trace.size > 0) or (addresses % 64).any():
        raise MismatchError("a request got no aligned address")


class Passes:
    """A side that gives the seconds per event of one replay, and empties the heap off the clock."""

    def __init__(self, trace: bfckit.Trace, allocator_for_pass: Callable[[], AnyAllocator]) -> None:
        self._allocator_for_pass = allocator_for_pass
        self._replay = Timed(lambda: replay(trace, self._allocator))
        self._unfreed = unfreed(trace)
        # A free of memory from before the profile began is work for neither side.
        self._events = int(np.count_nonzero((trace.size > 0) | (trace.origin >= 0)))

    @property
    def addresses(self) -> Addresses:
        return self._replay.result

    def __call__(self) -> float:
        self._allocator = self._allocator_for_pass()
        seconds = self._replay()
        for address in self.addresses[self._unfreed].tolist():
            self._allocator.deallocate_raw(address)
        return seconds / self._events


def time_settled(theirs: Passes, ours: Passes, rounds: int, check: Check) -> tuple[Samples, Samples]:
    """Times passes that take no region. One would bring new addresses, so they start once a pass repeats."""
    previous = None
    while True:
        theirs()
        ours()
        check()
        if previous is not None and np.array_equal(previous, ours.addresses):
            return duel(theirs, ours, rounds, check)
        previous = ours.addresses


def time_twins(theirs: Passes, ours: Passes, rounds: int) -> tuple[Samples, Samples]:
    return time_settled(
        theirs, ours, rounds, lambda: require_equal("address", theirs.addresses, ours.addresses)
    )


def time_beside_tensorflow(trace: bfckit.Trace, limit: int, rounds: int) -> tuple[Samples, Samples]:
    theirs, ours = twin_pools(limit)
    return time_twins(Passes(trace, lambda: theirs), Passes(trace, lambda: ours), rounds)
