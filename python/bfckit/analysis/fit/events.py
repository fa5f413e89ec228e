"""The columns of a trace that a search needs, and the question that it asks of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bfckit._core.errors import InputError
from bfckit._core.replay_loop import replay_events
from bfckit.allocators.bfc import BFCAllocator
from bfckit.analysis.playback import Playback
from bfckit.analysis.settings import is_on_gpu
from bfckit.analysis.totals import ends_of, rounded
from bfckit.model.trace import Trace
from bfckit.sizes import format_size

# Far above any device, and far enough below the largest limit that every search ends.
MOST_BYTES = 1 << 54


@dataclass(frozen=True, eq=False)
class Events:
    """`size` and `origin` are those of a trace's `Playback`."""

    size: NDArray[np.int64]
    origin: NDArray[np.int64]
    is_scratch: NDArray[np.bool_]
    """The requests that their op frees when it ends, whatever becomes of any other request."""
    step: NDArray[np.int64]
    """Rises at each request by another step than the last, such as the next eager op or function call."""
    is_input: NDArray[np.bool_] | None
    """The copies of a step's inputs, if this is a pool of TensorFlow's on the host."""

    @classmethod
    def of(cls, trace: Trace) -> "Events":
        playback = Playback.of(trace)
        size, origin = playback.size, playback.origin
        if not size.any():
            raise InputError("the trace has no requests, so there is nothing to fit")
        in_use = _in_use(size.astype(np.float64), origin)
        if in_use.max() > MOST_BYTES:
            raise InputError(f"the trace has more than {format_size(MOST_BYTES)} in use, which is the limit")
        is_scratch, starts_step = np.zeros((2, len(size)), np.bool_)
        is_scratch[playback.rows], starts_step[playback.rows] = _find_scratch(trace), _starts_step(trace)
        is_input = _find_inputs(trace, playback, int(in_use.argmax()))
        return cls(size, origin, is_scratch, starts_step.cumsum(dtype=np.int64), is_input)

    def __len__(self) -> int:
        return len(self.size)

    @cached_property
    def end(self) -> int:
        """The row after the last request. The frees from there on decide nothing, and can cost the most."""
        return len(self) - int((self.size[::-1] > 0).argmax())

    def floor_bytes(self) -> int:
        """Return the most that the live requests come to, each rounded as the allocator rounds it."""
        return int(_in_use(rounded(self.size), self.origin).max())

    def take(self, rows: NDArray[np.intp]) -> "Events":
        """Return these rows in this order. A free whose request is left out does nothing."""
        place = np.full(len(self) + 1, -1, np.int64)
        place[rows] = np.arange(len(rows))
        is_input = None if self.is_input is None else self.is_input[rows]
        origin = place[self.origin[rows]]
        return Events(self.size[rows], origin, self.is_scratch[rows], self.step[rows], is_input)

    def fit_in(self, allocator: BFCAllocator) -> bool:
        """Tell whether every request is met at once, as `replay` does."""
        size, origin = self.size[: self.end], self.origin[: self.end]
        return replay_events(allocator, size, origin, np.zeros(self.end, np.uint64), False)[0] < 0


def _in_use(
    size: NDArray[np.int64 | np.float64], origin: NDArray[np.int64]
) -> NDArray[np.int64 | np.float64]:
    return np.where(origin < 0, size, -size[origin]).cumsum()


def _starts_step(trace: Trace) -> NDArray[np.bool_]:
    starts = np.zeros(len(trace), np.bool_)
    if trace.step_id is not None:
        requests = np.flatnonzero(trace.size)
        starts[requests[1:]] = trace.step_id[requests[1:]] != trace.step_id[requests[:-1]]
    return starts


def _find_inputs(trace: Trace, playback: Playback, peak: int) -> NDArray[np.bool_] | None:
    """An input is requested by no op, is there at the peak and goes later. Other steps' have its size."""
    ops, kinds = trace.op_name, trace.region_type
    if ops is None or kinds is None or "output" not in kinds.names or is_on_gpu(trace):
        return None
    size, origin = playback.size, playback.origin
    is_input = np.zeros(len(size), np.bool_)
    is_input[playback.rows] = (ops.codes < 0) & (trace.size > 0)
    freed_later = origin[peak:]
    at_peak = freed_later[(freed_later >= 0) & (freed_later <= peak)]
    rows = np.flatnonzero(is_input)
    is_input[rows] = np.isin(size[rows], size[at_peak[is_input[at_peak]]])
    return is_input


def _find_scratch(trace: Trace) -> NDArray[np.bool_]:
    is_scratch = np.zeros(len(trace), np.bool_)
    ops, kinds = trace.op_name, trace.region_type
    if ops is None or kinds is None or not {"temp", "output"} <= set(kinds.names):
        return is_scratch
    rows = np.flatnonzero((trace.size > 0) & (ops.codes >= 0))
    rows = rows[ops.codes[rows].argsort(kind="stable")]
    op, kind = ops.codes[rows], kinds.codes[rows]
    # An op that makes no output hands a temporary on in its place, which then outlives the op.
    has_output = np.bincount(op[kind == kinds.names.index("output")], minlength=len(ops.names))[op] > 0
    # An op that asks for more before it frees this may be the very one that waits.
    next_request = np.where(op == np.roll(op, -1), np.roll(rows, -1), len(trace))
    next_request[-1:] = len(trace)
    is_temporary = kind == kinds.names.index("temp")
    is_scratch[rows] = is_temporary & has_output & (ends_of(trace.origin)[rows] < next_request)
    return is_scratch
