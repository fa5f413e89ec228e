"""A walk over limits or batches. No bisection will do, because a fit at one value says little of the next."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

MIB = 1 << 20
STEPS_PER_DOUBLING = 128
HEADROOM = 0.03

Advance: TypeAlias = Callable[[], None]
"""Called once for each value that is tried."""


def step_from(value: int) -> int:
    return max(1, value // STEPS_PER_DOUBLING)


def first_settled(
    values: Iterable[int], holds: Callable[[int, bool], bool], *, headroom: float, stretch: float
) -> int | None:
    """Return the value that is `headroom` into the first unbroken `stretch` of values that hold.

    Both are shares of the stretch's first value. `holds` is told to be thorough there and at the answer.
    """
    start = answer = None
    for value in values:
        distance = abs(value - start) / start if start else 0
        is_answer = answer is None and distance >= headroom
        if not holds(value, start is None or is_answer):
            start = answer = None
            continue
        start = start or value
        answer = value if is_answer else answer
        if distance >= stretch:
            break
    return answer
