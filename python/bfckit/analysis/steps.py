"""Finds a job's steps from the way its requests repeat. Recorded step ids are absent, or one per op."""

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.moments import Moments

FEWEST_STEPS = 3
NEARLY_ALL = 0.8


def find_steps(moments: Moments) -> NDArray[np.intp]:
    """Return one event at the same point of each step; nothing if the trace does not repeat.

    A *kind* of request is an op and a size. A kind that comes once a step comes at regular intervals, and
    those cover nearly all the bytes that the job asks for, which building a model or a loop inside a step
    does not. Such kinds vote on the number of steps.
    """
    trace, none = moments.trace, np.empty(0, np.intp)
    requests = np.flatnonzero(trace.size)
    ids = None if trace.step_id is None else trace.step_id[requests]
    if ids is not None and (ids == ids[:1]).all():
        return none  # What repeats is a loop inside one step.
    kinds = trace.size[requests].view(np.uint64)
    if trace.op_name is not None:
        kinds = kinds + trace.op_name.codes[requests].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    order = kinds.argsort(kind="stable")
    is_repeat = np.diff(kinds[order]) == 0
    if not is_repeat.any():
        return none
    # One row for each interval between two requests of one kind.
    start, end, kind = order[:-1][is_repeat], order[1:][is_repeat], np.cumsum(~is_repeat)[is_repeat]
    is_regular = _near_median(end - start, kind)
    start, end, kind = start[is_regular], end[is_regular], kind[is_regular]

    asked = np.cumsum(trace.size[requests], dtype=np.float64)
    first, count = _runs(kind)
    last = first + count - 1
    covered = np.add.reduceat(asked[end] - asked[start], first)
    may_vote = (count >= FEWEST_STEPS - 1) & (covered >= asked[-1] - asked[end[last]])
    if not may_vote.any():
        return none
    voters = np.flatnonzero(may_vote & (covered >= NEARLY_ALL * covered[may_vote].max()))
    winners = voters[count[voters] == np.bincount(count[voters]).argmax()]
    # Far from a step's low point, so that threads cannot move that across a mark.
    chosen = winners[moments.in_use_bytes[requests[end[last[winners]]]].argmax()]
    since, until = start[first[chosen]], end[last[chosen]]
    marks: NDArray[np.intp] = requests[since + np.flatnonzero(kinds[since : until + 1] == kinds[since])]
    return marks


def _runs(values: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return where each run of equal values starts, and its length."""
    first = np.flatnonzero(np.diff(values, prepend=-1))
    return first, np.diff(first, append=len(values))


def _near_median(length: NDArray[np.intp], kind: NDArray[np.intp]) -> NDArray[np.bool_]:
    first, count = _runs(kind)
    ascending = np.sort(kind.astype(np.int64) << 32 | length) & 0xFFFFFFFF
    median = np.repeat(ascending[first + (count - 1) // 2], count)
    is_near: NDArray[np.bool_] = (2 * length > median) & (length < 2 * median)
    return is_near
