"""Memory failures that are not a BFC allocator's."""

import re
from dataclasses import replace

from bfckit._core.log_scanner import Message
from bfckit.model.evidence import OtherFailure, OtherKind
from bfckit.model.failure import Place
from bfckit.readers.logs.text import is_source_code, line_around, quote

# These words are also met in other senses: what the line must have before them, and after them.
_CONTEXT = {
    OtherKind.PYTHON: (r"(^|[\s\]]|Array)$", r":|\s*$"),
    OtherKind.KILLED: (r"(^\s*|:\s+\d+ |[\]\d)s] ?|^[>#] )$", r""),
    OtherKind.CONTAINER_OOM_KILLER: (r"", r'(?!"?: ?false)'),
}


class OtherFailures:
    def __init__(self, source: str | None) -> None:
        self._source = source
        self._found: dict[OtherKind, OtherFailure] = {}
        self._last_line = 0

    def __contains__(self, kind: OtherKind) -> bool:
        return kind in self._found

    def add(self, kind: OtherKind, message: Message, count: int = 1) -> None:
        if message.line == self._last_line and kind is not OtherKind.KILLED and kind in self._found:
            return
        if kind in _CONTEXT:
            before, after = line_around(message)
            if not (re.search(_CONTEXT[kind][0], before) and re.match(_CONTEXT[kind][1], after)):
                return
        if is_source_code(message):
            return
        self._last_line = message.line
        if first := self._found.get(kind):
            self._found[kind] = replace(first, occurrences=first.occurrences + count)
        else:
            place = Place(self._source, message.line)
            self._found[kind] = OtherFailure(
                kind=kind, text=quote(message).text, place=place, occurrences=count
            )

    def finish(self) -> list[OtherFailure]:
        is_explained = any(kind.name.endswith("OOM_KILLER") for kind in self._found)
        found = [
            each for each in self._found.values() if not (is_explained and each.kind is OtherKind.KILLED)
        ]
        return sorted(found, key=lambda each: each.place.line or 0)
