"""Interleaved rounds. A side is a function that does its work once, and gives what that cost."""

import time
import timeit
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from conformance.benchmarks.row import Samples

Result = TypeVar("Result")
Side = Callable[[], float]
Check = Callable[[], object]


class MismatchError(AssertionError):
    """The sides did not do the same work."""


def require_equal(what: str, theirs: ArrayLike, ours: ArrayLike) -> None:
    theirs, ours = np.atleast_1d(theirs, ours)
    if len(theirs) != len(ours):
        raise MismatchError(f"{what}: the peer has {len(theirs):,}, bfckit {len(ours):,}")
    if len(wrong := np.flatnonzero(theirs != ours)):
        raise MismatchError(f"{what} at {wrong[0]}: the peer has {theirs[wrong[0]]}, bfckit {ours[wrong[0]]}")


def interleave(*sides: Side, rounds: int, check: Check = lambda: None) -> list[Samples]:
    """Gives each side's cost by round, after one to warm up. The order alternates, and `check` ends each."""
    costs = np.zeros((len(sides), rounds + 1))
    for number in range(rounds + 1):
        for index, side in list(enumerate(sides))[:: -1 if number % 2 else 1]:
            costs[index, number] = side()
        check()
    return list(costs[:, 1:])


def duel(theirs: Side, ours: Side, rounds: int, check: Check = lambda: None) -> tuple[Samples, Samples]:
    their_costs, our_costs = interleave(theirs, ours, rounds=rounds, check=check)
    return their_costs, our_costs


class Timed(Generic[Result]):
    """A side that times one call, and keeps its result."""

    result: Result

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work

    def __call__(self) -> float:
        start = time.perf_counter()
        result = self._work()
        elapsed = time.perf_counter() - start
        # Dropping the last result is not part of the work.
        self.result = result
        return elapsed


def statement(code: str, names: Mapping[str, Any], calls: int) -> Side:
    """Gives a side for work too short to time once. Its cost is the mean of so many runs."""
    timer = timeit.Timer(code, globals=dict(names))
    return lambda: timer.timeit(calls) / calls
