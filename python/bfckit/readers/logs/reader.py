"""Reads one log, whole or as it is being written."""

import codecs
from collections.abc import Iterable

from bfckit._core.log_scanner import LogScanner
from bfckit.model.evidence import Evidence
from bfckit.readers.logs.grammar import GRAMMAR
from bfckit.readers.logs.interpreter import Interpreter

_BLOCK_BYTES = 1 << 18
_LONGEST_HELD_LINE = 1 << 16


class LogParser:
    """Takes UTF-8 in pieces of any size."""

    def __init__(self, name: str | None) -> None:
        self._scanner = LogScanner(GRAMMAR)
        self._interpreter = Interpreter(name)
        self._half_lines: dict[object, bytearray] = {}

    def feed(self, data: bytes) -> None:
        for start in range(0, len(data), _BLOCK_BYTES):
            self._interpreter.take(self._scanner.scan(data[start : start + _BLOCK_BYTES]))

    def feed_lines(self, data: bytes, channel: object) -> None:
        """Take a piece of one of several streams, whose lines must not run into one another."""
        held = self._half_lines.setdefault(channel, bytearray())
        end = len(data) if len(held) > _LONGEST_HELD_LINE else data.rfind(b"\n") + 1
        if end:
            self.feed(bytes(held) + data[:end])
            held.clear()
        held += data[end:]

    def end_lines(self) -> None:
        for held in self._half_lines.values():
            self.feed(bytes(held) + b"\n" * bool(held))
        self._half_lines.clear()

    def finish(self, exited_cleanly: bool = False) -> Evidence:
        self.end_lines()
        self._interpreter.take(self._scanner.scan(b"", True))
        return self._interpreter.finish(self._scanner.length, exited_cleanly)


def as_utf8(blocks: Iterable[bytes]) -> Iterable[bytes]:
    """Undo what a byte order mark announces.

    Any other text passes through Latin-1 unchanged, which is several times as fast as through UTF-8. The
    few names in it are decoded where they are found.
    """
    from webencodings import Encoding, iter_decode

    unchanged = Encoding("latin-1", codecs.lookup("latin-1"))
    texts, encoding = iter_decode(blocks, unchanged)
    return (text.encode("latin-1" if encoding is unchanged else "utf-8") for text in texts)
