"""The two sides of a diff: what changed, and both heaps at one scale."""

from collections.abc import Callable, Sequence

from bfckit.analysis.diff import Change, Diff
from bfckit.analysis.diff_sides import FailureSide, Side
from bfckit.model.heap import Heap
from bfckit.reporters.html.heap import heap_data
from bfckit.reporters.html.panels import Panel
from bfckit.reporters.terminal.diff import op_cells, signed, size_cells
from bfckit.reporters.terminal.style import printable

SHOWN = 8


def diff_panels(diff: Diff) -> list[Panel]:
    charts = {
        "By op": _rows(diff.by_op, lambda change: op_cells(change)[1]),
        "By size": _rows(diff.by_size_class, lambda change: size_cells(change)[0]),
    }
    total = ("In use", diff.before.in_use_bytes, diff.after.in_use_bytes, signed(diff.growth_bytes))
    panels = [Panel("diff", "Before and after", {"total": total, "charts": charts})]
    heaps = {label: heap for label, side in (("A", diff.before), ("B", diff.after)) if (heap := _heap(side))}
    scale = max((heap.pool_bytes for heap in heaps.values()), default=0)
    return panels + [
        Panel("heap", f"The heap of {label}", {"data": heap_data(heap) | {"scale": scale}, "is_brief": True})
        for label, heap in heaps.items()
    ]


def _rows(changes: Sequence[Change], name: Callable[[Change], str]) -> list[tuple[str, int, int, str]]:
    largest = sorted(changes, key=lambda change: -abs(change.growth_bytes))[:SHOWN]
    return [
        (printable(name(change)), change.before_bytes, change.after_bytes, signed(change.growth_bytes))
        for change in sorted(largest, key=lambda change: -change.growth_bytes)
    ]


def _heap(side: Side) -> Heap | None:
    if isinstance(side, FailureSide):
        return side.failure.heap
    if side.usage is None or side.event is None or side.usage.trace.address is None:
        return None
    moments = side.usage.moments
    return moments.heap_at(side.event) if moments.is_heap_exact(side.event) else None
