"""One measurement, and how it reads."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import packages_distributions, version

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]


def format_seconds(seconds: float) -> str:
    scale, unit = next(
        (each for each in [(1, "s"), (1e3, "ms"), (1e6, "µs")] if seconds * each[0] >= 1), (1e9, "ns")
    )
    return f"{_three_digits(seconds * scale)} {unit}"


def format_megabytes(num_bytes: float) -> str:
    return f"{_three_digits(num_bytes / 1e6)} MB"


def _three_digits(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def release(module: str) -> str:
    """Gives the installed version of a module without importing it."""
    return version(packages_distributions().get(module, [module])[0])


@dataclass(frozen=True, eq=False)
class Row:
    """What some work cost bfckit and its peer in each round."""

    work: str
    peer: str
    theirs: Samples | None
    ours: Samples
    target: float | None = None
    """The least ratio of the peer's cost to ours or, where there is no peer, the most that ours may be."""
    aspect: str = ""
    """What was measured, where one work has several rows."""
    format: Callable[[float], str] = format_seconds

    @classmethod
    def alone(
        cls,
        work: str,
        aspect: str,
        ours: Samples,
        most: float | None = None,
        format: Callable[[float], str] = format_seconds,
    ) -> "Row":
        return cls(work, "", None, ours, most, aspect, format)

    @property
    def missed(self) -> bool:
        if self.target is None:
            return False
        if self.theirs is None:
            return bool(self.ours.max() > self.target)
        return bool(np.median(self.theirs / self.ours) < self.target)

    def cells(self) -> dict[str, str]:
        """Gives the row as text, by column."""
        their_cost = ratio = target = ""
        if self.theirs is not None:
            low, median, high = map(_three_digits, np.percentile(self.theirs / self.ours, [25, 50, 75]))
            their_cost, ratio = self.format(float(np.median(self.theirs))), f"{median} ({low} to {high})"
        if self.target is not None:
            target = f"≤ {self.format(self.target)}" if self.theirs is None else f"{round(self.target, 2):g}"
        return {
            "Work": f"{self.work}: {self.aspect}" if self.aspect else self.work,
            "Peer": self.peer,
            "The peer": their_cost,
            "bfckit": self.format(float(np.median(self.ours))),
            "Ratio": ratio,
            "Target": target,
        }
