"""A heap drawn to scale in characters."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from bfckit.analysis.occupancy import Occupancy, measure_occupancy
from bfckit.model.heap import Heap
from bfckit.reporters.terminal.style import INDENT, Ink, Style
from bfckit.sizes import format_size

ROWS = 3


class Mark(NamedTuple):
    meaning: str
    plain: str
    block: str
    ink: Ink | None

    def glyph(self, style: Style) -> str:
        return self.block if style.blocks else self.plain


USED = Mark("used", "#", "\N{FULL BLOCK}", Ink.REQUESTED)
PADDING = Mark("padding", "+", "\N{MEDIUM SHADE}", Ink.PADDING)
HOLE = Mark("hole", ".", "\N{MIDDLE DOT}", None)
BROKEN = Mark("break between holes", ":", ":", None)


def draw_heap(heap: Heap, style: Style, row_count: int = ROWS) -> list[str]:
    """Return the picture and its legend, or nothing for a pool with fewer bytes than cells."""
    columns = style.width - 2 * len(INDENT)
    cell_bytes = heap.pool_bytes // (row_count * columns)
    if cell_bytes == 0:
        return []
    marks = _choose_marks(measure_occupancy(heap, row_count * columns))
    rows = [INDENT + _draw(marks[start : start + columns], style) for start in range(0, len(marks), columns)]
    return rows + _legend(marks, cell_bytes, style)


def _choose_marks(occupancy: Occupancy) -> list[Mark]:
    """Give each cell the kind of bytes in it that the picture so far owes most.

    Taking each cell's majority would hide a kind that is spread thinly. This way the totals stay true.
    """
    owed = dict.fromkeys((USED, PADDING, HOLE), 0)
    marks: list[Mark] = []
    kinds = (occupancy.requested_bytes, occupancy.padding_bytes, occupancy.free_bytes)
    for cell, amounts in enumerate(zip(*(kind.tolist() for kind in kinds), strict=True)):
        present = {mark: amount for mark, amount in zip(owed, amounts, strict=True) if amount > 0}
        for mark, amount in present.items():
            owed[mark] += amount
        mark = max(present, key=owed.__getitem__)
        owed[mark] -= sum(amounts)
        # A chunk too small to draw still parts two holes, which must not look like one.
        follows_free = bool(marks) and marks[-1] in (HOLE, BROKEN)
        first_hole = occupancy.last_hole[cell - 1] if follows_free else occupancy.first_hole[cell]
        marks.append(BROKEN if mark is HOLE and first_hole != occupancy.last_hole[cell] else mark)
    return marks


def _draw(marks: Iterable[Mark], style: Style) -> str:
    return "".join(style.paint(mark.glyph(style) * len(list(run)), mark.ink) for mark, run in groupby(marks))


def _legend(marks: list[Mark], cell_bytes: int, style: Style) -> list[str]:
    shown = [mark for mark in (USED, PADDING, HOLE, BROKEN) if mark in marks]
    entries = [(f"{_draw([mark], style)} {mark.meaning}", len(mark.meaning) + 2) for mark in shown]
    scale = f"1 cell = {format_size(cell_bytes)}"
    lines, length = [""], 0
    for text, width in [*entries, (style.paint(scale, Ink.FAINT), len(scale))]:
        if length and length + len(INDENT) + width > style.width:
            lines.append("")
            length = 0
        lines[-1] += INDENT + text
        length += len(INDENT) + width
    return lines
