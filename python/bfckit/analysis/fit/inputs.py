"""A step's inputs, which are in TensorFlow's pool on some runs only.

TensorFlow copies a NumPy array into a pool on the host unless the array happens to be aligned to 64 bytes.
So a rerun may lack the inputs that a profile has, or have those that it lacks.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.fit.events import Events

# Inputs below this share of the stand-in are taken for the labels alone.
LEAST_INPUT_SHARE = 1 / 32


def with_inputs(events: Events, like: int | None) -> tuple[Events, NDArray[np.intp]]:
    """Return the events of a run whose inputs were copied, and the row that gives each its size.

    Where they seem to be missing, a request as large as row `like` stands in for them, from its step on.
    """
    rows = np.arange(len(events))
    if events.is_input is None or like is None:
        return events, rows
    if events.size.max(where=events.is_input, initial=0) >= LEAST_INPUT_SHARE * events.size[like]:
        return events, rows
    place = int(events.step.searchsorted(events.step[like]))
    rows = np.insert(rows, place, like)
    # Of two copies of a request, the later one gets the free.
    fed = events.take(rows)
    return replace(fed, is_input=np.insert(events.is_input, place, True)), rows


def rows_without_inputs(events: Events) -> NDArray[np.bool_]:
    if events.is_input is None:
        return np.ones(len(events), np.bool_)
    return ~np.where(events.origin < 0, events.is_input, events.is_input[events.origin])
