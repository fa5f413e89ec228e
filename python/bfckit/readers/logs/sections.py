"""Hands the lines of a burst to the attempts that they are about."""

from itertools import pairwise
from typing import NamedTuple

from bfckit._core.log_scanner import Message
from bfckit.readers.logs.attempt import Attempt
from bfckit.readers.logs.figures import figures_in
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.headers import header_of
from bfckit.readers.logs.pool_report import PoolReport

_REPEATED = frozenset({Part.HOLE_IN_BIN, Part.REGION, Part.CHUNKS, Part.SIZE_COUNT})
_ENDINGS = (Part.IN_USE, Part.BAR)


class Section(NamedTuple):
    """The messages from one request to the next."""

    attempt: Attempt
    messages: list[Message]


def hand_out(sections: list[Section]) -> None:
    start = _start_of_tangle(sections)
    for attempt, messages in sections[:start]:
        attempt.take_figures(figures_in(PoolReport(messages)))
    if tangled := sections[start:]:
        speakers = _by_speaker(tangled)
        for own in speakers:
            hand_out(own)
        if not speakers:
            _untangle(tangled)


def _start_of_tangle(sections: list[Section]) -> int:
    """Return the first section that is out of order, or that the next one interrupts."""
    for index, (_, messages) in enumerate(sections):
        is_over = index + 1 == len(sections) or any(message.kind in _ENDINGS for message in messages)
        if not (is_over and _is_one_report(messages)):
            while index and not any(message.kind is Part.BAR for message in sections[index - 1].messages):
                index -= 1
            return index
    return len(sections)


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


def _by_speaker(sections: list[Section]) -> list[list[Section]]:
    """Return the sections of each process and thread, if there are several and every line names its own."""
    speakers: dict[tuple[bytes | None, bytes | None], list[Section]] = {}
    last_stat: dict[bytes | None, tuple[Part, bytes | None]] = {}
    for attempt, messages in sections:
        for message in messages:
            rank, thread, _ = header_of(message)
            is_stat = Part.LIMIT <= message.kind < Part.BAR
            # The stats are written at once, under one header.
            kind, earlier_thread = last_stat.pop(rank, (None, None))
            if is_stat and message.kind is not Part.LIMIT:
                thread = earlier_thread if kind == message.kind - 1 else None
            if is_stat:
                last_stat[rank] = message.kind, thread
            if message.kind is Part.REQUEST:
                speakers.setdefault((rank, thread), []).append(Section(attempt, []))
            if (rank, thread) in speakers:
                speakers[rank, thread][-1].messages.append(message)
            elif not is_stat:
                return []
    return list(speakers.values()) if len(speakers) > 1 else []


def _untangle(sections: list[Section]) -> None:
    messages = [message for section in sections for message in section.messages]
    attempts = [attempt for attempt, own in sections if own[0].kind is Part.REQUEST]
    if len(messages) > len(attempts):
        from bfckit.readers.logs.pairing import untangle

        for attempt, figures in zip(attempts, untangle(messages, attempts), strict=True):
            attempt.take_figures(figures)
