"""What an output stream can show, and text fitted to it."""

import os
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TextIO

MIN_WIDTH = 20
MAX_WIDTH = 100
INDENT = "  "

_NO_BREAK = "\N{NO-BREAK SPACE}"
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(?:[KMGTPE]i)?B\b)")
_LONG_WORD = re.compile(r"(?<!\S)(\S{60})\S{40,}(\S{100})(?!\S)")


class Ink(Enum):
    """ANSI codes from the terminal's own palette, so that they suit light and dark themes."""

    BOLD = "1"
    FAINT = "2"
    GOOD = "1;32"
    BAD = "1;31"
    REQUESTED = "34"
    PADDING = "33"
    CODE = "36"


@dataclass(frozen=True)
class Style:
    """The default is what any pipe, file or console can take."""

    width: int = 80
    colour: bool = False
    blocks: bool = False
    is_grid: bool = True
    """Whether characters line up, so that they can draw. On a page they do not."""

    @classmethod
    def for_stream(cls, stream: TextIO) -> "Style":
        if not stream.isatty():
            return cls()
        import shutil

        # Of the Windows consoles, only Windows Terminal takes ANSI codes unasked.
        takes_ansi = os.environ.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
        return cls(
            width=max(MIN_WIDTH, min(shutil.get_terminal_size().columns - 1, MAX_WIDTH)),
            colour=takes_ansi and not os.environ.get("NO_COLOR"),
            blocks=stream.encoding.lower().startswith("utf"),
        )

    def paint(self, text: str, ink: Ink | None) -> str:
        return f"\x1b[{ink.value}m{text}\x1b[0m" if self.colour and ink else text

    def paragraph(self, text: str, ink: Ink | None = None, *, prefix: str = "") -> list[str]:
        """Return wrapped lines. Those after the first are indented to clear the prefix."""
        lines = textwrap.wrap(
            _LONG_WORD.sub(r"\1...\2", glued(text)),
            self.width,
            initial_indent=prefix,
            subsequent_indent=" " * len(prefix),
            # A path or a name stays in one piece, to be copied.
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [self.paint(line.replace(_NO_BREAK, " "), ink) for line in lines]

    def table(self, rows: Sequence[Sequence[str]], alignments: str) -> list[str]:
        """Return indented lines, with each column aligned by `<` or `>`.

        The last columns give way on a narrow screen: a text is cut short, and a number is left out whole.
        """
        lines = [""] * len(rows)
        for column, alignment in zip(zip(*rows, strict=True), alignments, strict=True):
            cells = [printable(cell) for cell in column]
            room = self.width - len(lines[0]) - len(INDENT)
            width = max(map(len, cells))
            if width > room:
                if alignment == ">" or room < MIN_WIDTH // 2:
                    break
                width = room
                cells = [cell if len(cell) <= room else "..." + cell[3 - room :] for cell in cells]
            if width:
                lines = [
                    f"{line}{INDENT}{cell:{alignment}{width}}"
                    for line, cell in zip(lines, cells, strict=True)
                ]
        return [line.rstrip() for line in lines]


def printable(text: str) -> str:
    """Return the text with its control characters spelt out, so that a name cannot drive a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def glued(text: str) -> str:
    """Return the printable text, which has no no-break space, with one between each number and its unit."""
    return _BEFORE_UNIT.sub(_NO_BREAK, printable(text))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def join_sections(*sections: Sequence[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines)
