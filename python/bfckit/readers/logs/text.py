"""The free text around a message, which may be coloured and wrapped."""

import re

from bfckit._core.log_scanner import Message
from bfckit.model.failure import Quote

_COLOUR = re.compile(r"\x1b[\[\d;?\r\n]*[A-Za-z]?")
_LINE_END = re.compile(r"\r*\n|\r")
_SPACE = re.compile(r"[\s>#]+")
_MARGIN = " \t>#"
_LONGEST_QUOTE = 300
# Where line ends have become spaces or escapes, the next line follows the name at once.
_NAME = re.compile(r"(?!If |Current |\d{4}-\d\d-|[IWE]\d{4} )(?:[^\s\\]|\\(?![nr]))+")


def lines_of(text: str) -> list[str]:
    return _LINE_END.split(_COLOUR.sub("", text))


def squeeze(text: str) -> str:
    """Return a text without colour or white space, so that it is the same however it was wrapped."""
    return _SPACE.sub("", _COLOUR.sub("", text))


def rest_of_line(text: str) -> str:
    """Return the first line, with the lines that can only be its wrapped remainder."""
    rest, *lines = lines_of(text)
    for line in lines[:-1]:
        piece = line.strip(_MARGIN)
        is_open = rest.count("(") + rest.count("[") > rest.count(")") + rest.count("]")
        # Any line of a log's own has a space, or is a heading, a rule or the bar.
        is_remainder = len(piece.split()) == 1 and not piece.endswith(":") and bool(piece.strip("=*x_"))
        if not piece or not (is_open or is_remainder):
            break
        rest += line if is_open else piece
    return rest.strip()


def name_in(text: str) -> str | None:
    """Return the name of an op or an allocator, which ends its line."""
    return found[0] if (found := _NAME.match(rest_of_line(text))) else None


def marks_a_cut(message: Message) -> bool:
    """The mark has its line to itself, but for a prefix: `Loading...` and a row of dots are no cut."""
    before, after = line_around(message)
    return not after.strip() and not re.search(r"[^\W\d]\s*$|[^\s.:]\.*$|\.{6}$", before)


def line_around(message: Message) -> tuple[str, str]:
    """Return what the line has before the message and after it. Its template must end with `%<%>`."""
    before, after = (_COLOUR.sub("", text).replace("\r", "\n") for text in message.values[-2:])
    return before.rpartition("\n")[2], after.partition("\n")[0]


def quote(message: Message) -> Quote:
    before, after = line_around(message)
    return Quote(f"{before}{''.join(lines_of(message.text))}{after}".strip()[:_LONGEST_QUOTE], message.line)


def is_source_code(message: Message) -> bool:
    """Tracebacks and warnings show lines of programs, which may name an error that never happened."""
    before, _ = line_around(message)
    return bool(re.search(r"""\b(except|raise|class|if|import)\s[^:]*$|\w\(f?["'][^"']*$""", before))
