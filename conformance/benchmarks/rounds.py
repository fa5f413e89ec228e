"""Interleaved rounds, and the spread of a ratio between them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.float64]


class Ratio(NamedTuple):
    low: float
    median: float
    high: float

    @classmethod
    def of(cls, theirs: Times, ours: Times) -> "Ratio":
        """The quartiles of the ratios within each round."""
        return cls(*np.percentile(theirs / ours, [25, 50, 75]))

    def __str__(self) -> str:
        return f"{self.median:.2f}x ({self.low:.2f} to {self.high:.2f})"


def interleave(sides: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, Times]:
    """Gives the time that each side reports in each round. The order alternates, after a warm-up."""
    times: dict[str, list[float]] = {name: [] for name in sides}
    for number in range(rounds + 1):
        for name in list(sides)[:: -1 if number % 2 else 1]:
            times[name].append(sides[name]())
    return {name: np.array(each[1:]) for name, each in times.items()}


def verdict(target: str, met: bool) -> bool:
    print(f"The target of {target} is {'met' if met else 'MISSED'}.")
    return met
