"""Traces in Perfetto's protobuf format: for each allocator, counters and a track of its events."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bfckit._core.row_writer import RowWriter, Style
from bfckit.analysis.totals import bytes_in_use
from bfckit.model.trace import Trace
from bfckit.reporters.exports.pieces import Piece, choice, label, number, text
from bfckit.varints import varint

# The numbers of the fields that are written, from Perfetto's schema.
_PACKET = 1
_Packet = IntEnum(
    "_Packet", {"TIME": 8, "SEQUENCE": 10, "EVENT": 11, "INTERNED": 12, "FLAGS": 13, "TRACK": 60}
)
_Track = IntEnum("_Track", {"UUID": 1, "NAME": 2, "PARENT": 5, "COUNTER": 8})
_Event = IntEnum("_Event", {"ARGUMENT": 4, "TYPE": 9, "NAME_ID": 10, "TRACK": 11, "COUNTER_VALUE": 30})
_Argument = IntEnum("_Argument", {"NAME_ID": 1, "INTEGER": 4, "POINTER": 7, "STRING_ID": 17})
_Interned = IntEnum("_Interned", {"EVENT_NAME": 2, "ARGUMENT_NAME": 3, "STRING": 29})
_INTERNED_ID, _INTERNED_TEXT, _COUNTER_UNIT = 1, 2, 3
# And the values of its enums.
_INSTANT, _COUNTER = 3, 4
_UNIT_BYTES = 3
_STATE_CLEARED, _NEEDS_STATE = 1, 2

_NUMBERS = ("address", "requested_size", "allocated_size", "step_id")
_LABELS = ("op_name", "shape", "data_type", "region_type")
_NS_BETWEEN_UNTIMED_EVENTS = 1000


def perfetto_blocks(traces: Sequence[Trace]) -> Iterator[bytes]:
    track_ids = count(1)
    start_ps = min(0 if trace.time_ps is None else int(trace.time_ps.min(initial=0)) for trace in traces)
    for sequence, trace in enumerate(traces, 1):
        yield from _Sequence(sequence, track_ids).blocks(trace, _times_ns(trace, start_ps))


def _times_ns(trace: Trace, start_ps: int) -> NDArray[np.int64]:
    if trace.time_ps is None:
        return np.arange(len(trace), dtype=np.int64) * _NS_BETWEEN_UNTIMED_EVENTS
    return trace.time_ps // 1000 - start_ps // 1000


class _Sequence:
    """The packets of one allocator. Each string is written once, before the events, which hold its id."""

    def __init__(self, sequence: int, track_ids: Iterator[int]) -> None:
        self._header = _field(_Packet.SEQUENCE, sequence)
        self._track_ids = track_ids
        self._tracks: list[bytes] = []
        self._ids: dict[tuple[int, str], int] = {}

    def blocks(self, trace: Trace, times_ns: NDArray[np.int64]) -> Iterator[bytes]:
        group = _field(_Track.PARENT, self._track(trace.allocator_name or "allocator", b""))
        in_bytes = group + _field(_Track.COUNTER, _field(_COUNTER_UNIT, _UNIT_BYTES))
        pieces = self._event(times_ns, _INSTANT, self._track("events", group), self._details(trace))
        for name, values in {"in use": bytes_in_use(trace), "pool": trace.pool_bytes}.items():
            if values is not None:
                value = _numbers(_Event.COUNTER_VALUE, values)
                pieces += self._event(times_ns, _COUNTER, self._track(name, in_bytes), value)

        strings = b"".join(
            _field(table, _field(_INTERNED_ID, id_) + _field(_INTERNED_TEXT, name))
            for (table, name), id_ in self._ids.items()
        )
        first = _field(_Packet.FLAGS, _STATE_CLEARED) + _field(_Packet.INTERNED, strings)
        yield b"".join(_field(_PACKET, self._header + packet) for packet in [first, *self._tracks])
        yield from RowWriter(pieces, len(trace))

    def _track(self, name: str, more: bytes) -> int:
        uuid = next(self._track_ids)
        self._tracks.append(
            _field(_Packet.TRACK, _field(_Track.UUID, uuid) + _field(_Track.NAME, name) + more)
        )
        return uuid

    def _id(self, table: int, name: str) -> int:
        return self._ids.setdefault((table, name), len(self._ids) + 1)

    def _event(self, times_ns: NDArray[np.int64], kind: int, track: int, body: list[Piece]) -> list[Piece]:
        event = _nested(_Packet.EVENT, text(_field(_Event.TYPE, kind) + _field(_Event.TRACK, track)), *body)
        header = text(self._header + _field(_Packet.FLAGS, _NEEDS_STATE))
        return _nested(_PACKET, header, *_numbers(_Packet.TIME, times_ns), *event)

    def _details(self, trace: Trace) -> list[Piece]:
        names = [
            _field(_Event.NAME_ID, self._id(_Interned.EVENT_NAME, each)) for each in ("free", "allocate")
        ]
        pieces = [choice(trace.size > 0, names)]
        for name in (*_NUMBERS, *_LABELS):
            column = getattr(trace, name)
            if name == "requested_size" and column is None:
                name, column = "size", trace.size
            if column is not None:
                pieces += self._argument(name, column)
        return pieces

    def _argument(self, name: str, column: Any) -> list[Piece]:
        key = _field(_Argument.NAME_ID, self._id(_Interned.ARGUMENT_NAME, name))

        def spell(value: str) -> bytes:
            return _field(
                _Event.ARGUMENT, key + _field(_Argument.STRING_ID, self._id(_Interned.STRING, value))
            )

        if name in _LABELS:
            return [label(column, spell)]
        kind = _Argument.POINTER if name == "address" else _Argument.INTEGER
        return _nested(_Event.ARGUMENT, text(key), *_numbers(kind, column))


def _numbers(field: int, column: NDArray[Any]) -> list[Piece]:
    return [text(varint(field << 3)), number(Style.VARINT, column)]


def _nested(field: int, *pieces: Piece) -> list[Piece]:
    return [(Style.OPEN, None, []), *pieces, (Style.CLOSE, None, [bytes([field << 3 | 2])])]


def _field(field: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(field << 3) + varint(value)
    body = value.encode("utf-8", "backslashreplace") if isinstance(value, str) else value
    return varint(field << 3 | 2) + varint(len(body)) + body
