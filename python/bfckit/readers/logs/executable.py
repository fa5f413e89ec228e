"""XLA's account of the executable that failed."""

from typing import Any

from bfckit._core.log_scanner import Message
from bfckit.model.failure import Executable, PeakBuffer
from bfckit.readers.logs.grammar import Plan
from bfckit.readers.logs.text import rest_of_line

_MOST_BUFFERS = 1000
_TOTALS = (Plan.PARAMETERS, Plan.CONSTANTS, Plan.OUTPUTS, Plan.TEMPORARIES, Plan.TOTAL)
_BUFFER_ORDER = (Plan.BUFFER, Plan.SIZE, Plan.OP_NAME, Plan.SOURCE_FILE, Plan.SOURCE_LINE, Plan.LABEL)


class ExecutableReader:
    """Takes the account as often as it is printed, and keeps the first of each figure."""

    def __init__(self) -> None:
        self._totals: dict[str, int] = {}
        self._buffers: dict[int, dict[str, Any]] = {}
        self._buffer: dict[str, Any] | None = None
        self._rank = 0

    def add(self, message: Message) -> None:
        kind = message.kind
        if kind is Plan.START:
            self._buffer = None
        elif kind in _TOTALS:
            self._totals.setdefault(kind.value, message.values[0][0])
        elif kind is Plan.BUFFER:
            number, self._rank = message.values[0], 0
            self._buffer = self._buffers.setdefault(number, {}) if number <= _MOST_BUFFERS else None
        elif self._buffer is not None:
            rank = _BUFFER_ORDER.index(kind) if kind in _BUFFER_ORDER else len(_BUFFER_ORDER)
            if rank > self._rank:
                self._rank = rank
                self._buffer.update(_fields(kind, message.values[0]) | self._buffer)
            else:  # the next buffer, whose heading is lost
                self._buffer = None

    def finish(self) -> Executable | None:
        buffers = tuple(
            PeakBuffer(**fields) for _, fields in sorted(self._buffers.items()) if "size" in fields
        )
        return Executable(**self._totals, peak_buffers=buffers) if buffers or self._totals else None


def _fields(kind: Plan, value: Any) -> dict[str, Any]:
    if kind is Plan.SIZE:
        return {"size": value[0]}
    if kind is Plan.LABEL:
        return {"label": rest_of_line(value)}
    if kind in (Plan.SHAPE, Plan.PARAMETER_SHAPE):
        shape = rest_of_line(value)
        fields = {"shape": shape} if shape.endswith(("]", ")", "}")) else {}
        return fields | {"label": "parameter"} if kind is Plan.PARAMETER_SHAPE else fields
    return {kind.value: value}
