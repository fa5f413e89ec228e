"""The terminal's report as blocks, so that a page has the same words and figures."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from bfckit.reporters.terminal.style import MAX_WIDTH, Ink, Style, glued, printable

# No text of a report has a NUL: a user's is spelt out.
_TICKET = re.compile(r"\0(\d+)")


@dataclass(frozen=True)
class Block:
    kind: str
    """`text`, `title`, `code` or `table`."""
    text: str = ""
    ink: str = ""
    label: str = ""
    """What stands before a text: a step's number, a dash, or a fact's name."""
    rows: tuple[tuple[str, ...], ...] = ()
    alignments: str = ""


class Text(NamedTuple):
    """A report's sections, by their place on the page."""

    verdict: list[Block]
    advice: list[list[Block]]
    figures: list[list[Block]]
    notes: list[Block]


@dataclass(frozen=True)
class _Collector(Style):
    """A style that keeps what it is given, and hands back a numbered ticket in place of each line."""

    blocks_given: list[Block] = field(default_factory=list)

    def paint(self, text: str, ink: Ink | None) -> str:
        return self._keep(Block("code" if ink is Ink.CODE else "title", printable(text.strip("\n"))))

    def paragraph(self, text: str, ink: Ink | None = None, *, prefix: str = "") -> list[str]:
        block = Block("text", glued(text).strip(), ink.name.lower() if ink else "", prefix.strip())
        return [self._keep(block)] if block.text else []

    def table(self, rows: Sequence[Sequence[str]], alignments: str) -> list[str]:
        filled = [index for index in range(len(alignments)) if any(row[index] for row in rows)]
        kept = "".join(alignments[index] for index in filled)
        cells = [tuple(printable(row[index]) for index in filled) for row in rows]
        return [self._keep(Block("table", rows=(row,), alignments=kept)) for row in cells]

    def read(self, line: str) -> Block:
        ticket = _TICKET.fullmatch(line.strip())
        return self.blocks_given[int(ticket[1])] if ticket else Block("text", line.strip())

    def _keep(self, block: Block) -> str:
        self.blocks_given.append(block)
        return f"\0{len(self.blocks_given) - 1}"


def collect_text(render: Callable[[Style], str]) -> Text:
    style = _Collector(width=MAX_WIDTH, is_grid=False)
    sections = [
        _joined([style.read(line) for line in section.split("\n") if line.strip()])
        for section in render(style).split("\n\n")
    ]
    text = Text(sections[0], [], [], [])
    for section in sections[1:]:
        inks = {block.ink for block in section}
        if inks == {"faint"}:
            text.notes.extend(section)
        elif len(section) == 1 and inks == {"bold"} and not (text.advice or text.figures):
            text.verdict.extend(section)
        elif "bad" not in inks and any(block.kind == "table" for block in section):
            text.figures.append(section)
        else:
            text.advice.append(section)
    return text


def _joined(blocks: list[Block]) -> list[Block]:
    """Put the rows of a table, and the lines of a piece of code, together again."""
    joined = []
    for (kind, _), group in groupby(blocks, lambda block: (block.kind, block.alignments)):
        run = list(group)
        if kind == "table":
            run = [replace(run[0], rows=tuple(block.rows[0] for block in run))]
        elif kind == "code":
            run = [replace(run[0], text="\n".join(block.text for block in run))]
        joined += run
    return joined
