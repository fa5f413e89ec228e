"""Gathers the parts of reports until every one that has begun is over, or a cut ends them."""

from bfckit._core.log_scanner import CHUNK_ROW_BYTES, Message
from bfckit.readers import limits
from bfckit.readers.logs.attempt import Attempt
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.headers import Header, header_of
from bfckit.readers.logs.pool_report import PoolReport
from bfckit.readers.logs.sections import Section, hand_out
from bfckit.readers.logs.sizes import GRANULE, agree

_MOST_AT_ONCE = 64
_LONGEST_PAUSE = 1 << 16
"""Bytes of other text inside one report."""
_LONGEST_SECONDS = 5
"""Between two lines of one report. An allocator retries for twice as long before it prints another."""
_SLOWEST_CHUNKS_PER_SECOND = 10
"""A Windows console may print only some tens of lines a second."""
_BAR_DISTANCE = 4096


class Burst:
    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self._sections: list[Section] = []
        self._first_bins = self._bars = self._message_count = self._last_offset = 0
        self._chunk_count = 0
        self._bins = PoolReport()
        self._header = Header()
        self._cut_at: int | None = None
        """The last section's messages from here on follow a cut, and nothing ties them to it yet."""

    @property
    def is_open(self) -> bool:
        return bool(self._sections)

    @property
    def lone_attempt(self) -> Attempt | None:
        return self._sections[0].attempt if len(self._sections) == 1 else None

    def cut(self) -> None:
        if self.is_open and self._cut_at is None:
            self._cut_at = len(self._sections[-1].messages)

    def begin(self, attempt: Attempt, messages: list[Message]) -> None:
        header = header_of(messages[0])
        is_stale = messages[0].offset - self._last_offset > _LONGEST_PAUSE or self._is_much_later(header)
        if is_stale or self._cut_at is not None or len(self._sections) >= _MOST_AT_ONCE:
            self.close()
        self._header, self._bins = header, PoolReport()
        self._sections.append(Section(attempt, []))
        for message in messages:
            self.add(message)

    def close_before(self, message: Message, has_several_pools: bool) -> bool:
        """Close the burst, and return True, if lines are lost and this one may be of another report."""
        header = header_of(message)
        is_own = not self._is_much_later(header)
        if is_own and self._cut_at is not None:
            proof = self._spans_cut(message, header, has_several_pools)
            if proof:
                self._cut_at, self._sections[0].attempt.is_cut_off = None, False
            is_own = proof is not False
        if is_own:
            self._header = self._header if header.second is None or self._cut_at is not None else header
        else:
            self.cut()
            self.close()
        return not is_own

    def _is_much_later(self, header: Header) -> bool:
        seconds = header.seconds_from(self._header) or 0
        if seconds <= _LONGEST_SECONDS or header.rank != self._header.rank:
            return False
        chunks = max(self._bins.chunk_count_by_bins() or 0, self._chunk_count)
        return seconds > _LONGEST_SECONDS + chunks // _SLOWEST_CHUNKS_PER_SECOND

    def _spans_cut(self, message: Message, header: Header, has_several_pools: bool) -> bool | None:
        """Return whether the report goes on after the cut, or None if only a later line can tell."""
        if len(self._sections) > 1 or message.kind < min(self._sections[0].messages[-1].kind, Part.REGION):
            return False
        if header.seconds_from(self._header) is not None:
            if (header.rank, header.thread) != (self._header.rank, self._header.thread):
                return False
            if header.thread or not has_several_pools:
                return True
        in_use = self._bins.in_use_by_bins()
        if in_use is None or message.kind is Part.BIN:
            return False
        return agree(in_use, message.values[0]) if message.kind in (Part.SUM, Part.IN_USE) else None

    def add(self, message: Message) -> bool:
        """Return whether the message is taken as a part of a report."""
        kind = message.kind
        # People print rows of stars too.
        if kind is Part.BAR and message.offset - self._last_offset > _BAR_DISTANCE:
            return False
        self._sections[-1].messages.append(message)
        self._last_offset = message.offset
        self._message_count += 1
        limits.check(self._message_count, limits.MOST_REPORT_LINES, "other lines in one report of a pool")
        if kind is Part.BIN:
            self._first_bins += message.values[0] == GRANULE
            self._bins.add(kind, message.values)
        elif kind is Part.CHUNKS:
            self._chunk_count += len(message.values[0]) // CHUNK_ROW_BYTES
            limits.check(self._chunk_count, limits.MOST_ROWS, "chunks in one report of a pool")
        elif kind is Part.BAR:
            self._bars += 1
            if self._bars >= max(len(self._sections), self._first_bins):
                self.close()
        return True

    def close(self) -> None:
        sections = self._sections
        if self._cut_at is not None:
            del sections[-1].messages[self._cut_at :]
            for section in sections:
                section.attempt.is_cut_off = True
        self._clear()
        hand_out(sections)
