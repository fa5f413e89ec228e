"""Gathers the parts of reports until every one that has begun is over, and hands each to its attempt."""

from itertools import pairwise

from bfckit._core.log_scanner import CHUNK_ROW_BYTES, Message
from bfckit.readers import limits
from bfckit.readers.logs.attempt import Attempt
from bfckit.readers.logs.figures import figures_in
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.pool_report import PoolReport
from bfckit.readers.logs.sizes import GRANULE

_MOST_AT_ONCE = 64
_LONGEST_PAUSE = 1 << 16
"""Bytes of other text inside one report."""
_REPEATED = frozenset({Part.HOLE_IN_BIN, Part.REGION, Part.CHUNKS, Part.SIZE_COUNT})
_BAR_DISTANCE = 4096


class Burst:
    def __init__(self) -> None:
        self._chunk_count = 0
        self._clear()

    def _clear(self) -> None:
        self._sections: list[tuple[Attempt, list[Message]]] = []
        self._first_bins = self._bars = self._message_count = self._last_offset = 0

    @property
    def is_open(self) -> bool:
        return bool(self._sections)

    @property
    def lone_attempt(self) -> Attempt | None:
        return self._sections[0][0] if len(self._sections) == 1 else None

    def close_if_stale(self, offset: int) -> None:
        if offset - self._last_offset > _LONGEST_PAUSE or len(self._sections) >= _MOST_AT_ONCE:
            self.close()

    def begin(self, attempt: Attempt, messages: list[Message]) -> None:
        self._sections.append((attempt, []))
        for message in messages:
            self.add(message)

    def add(self, message: Message) -> bool:
        """Return whether the message is taken as a part of a report."""
        kind = message.kind
        # People print rows of stars too.
        if kind is Part.BAR and message.offset - self._last_offset > _BAR_DISTANCE:
            return False
        self._sections[-1][1].append(message)
        self._last_offset = message.offset
        self._message_count += 1
        limits.check(self._message_count, limits.MOST_REPORT_LINES, "other lines in one report of a pool")
        if kind is Part.BIN:
            self._first_bins += message.values[0] == GRANULE
        elif kind is Part.CHUNKS:
            self._chunk_count += len(message.values[0]) // CHUNK_ROW_BYTES
            limits.check(self._chunk_count, limits.MOST_ROWS, "chunks in one report of a pool")
        elif kind is Part.BAR:
            self._bars += 1
            if self._bars >= max(len(self._sections), self._first_bins):
                self.close()
        return True

    def close(self) -> None:
        sections, self._chunk_count = self._sections, 0
        self._clear()
        # Reports were printed at once from the last bar before the first section that is out of order.
        start = next((i for i, (_, part) in enumerate(sections) if not _is_one_report(part)), len(sections))
        while 0 < start < len(sections) and not any(m.kind is Part.BAR for m in sections[start - 1][1]):
            start -= 1
        for attempt, messages in sections[:start]:
            attempt.take_figures(figures_in(PoolReport(messages)))
        if sections[start:]:
            _close_tangled(sections[start:])


def _is_one_report(messages: list[Message]) -> bool:
    for earlier, later in pairwise(messages):
        if earlier.kind is later.kind is Part.BIN:
            if earlier.values[0] >= later.values[0]:
                return False
        elif earlier.kind is later.kind:
            if later.kind not in _REPEATED:
                return False
        elif earlier.kind > later.kind and (earlier.kind, later.kind) != (Part.CHUNKS, Part.REGION):
            return False
    return True


def _close_tangled(sections: list[tuple[Attempt, list[Message]]]) -> None:
    messages = [message for _, section in sections for message in section]
    attempts = [attempt for attempt, section in sections if section[0].kind is Part.REQUEST]
    has_chunks = any(message.kind is Part.CHUNKS for message in messages)
    reports: list[PoolReport | None] = [None] * len(attempts)
    bars = [message for message in messages if message.kind is Part.BAR]
    if has_chunks:
        from bfckit.readers.logs.pairing import untangle

        reports = untangle(messages, [attempt.request or (0, 0) for attempt in attempts])
    elif len(bars) == len(attempts) == len(messages) // 2:
        reports = [PoolReport([bar]) for bar in bars]
    for attempt, report in zip(attempts, reports, strict=True):
        figures = figures_in(report or PoolReport())
        figures.lists_chunks = has_chunks
        attempt.take_figures(figures)
