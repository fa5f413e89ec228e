"""A diff on one screen."""

from collections.abc import Callable, Sequence

from bfckit.analysis.diff import MOST_CHANGES, Change, Diff
from bfckit.analysis.diff_sides import Side
from bfckit.analysis.words import counted
from bfckit.reporters.terminal.style import INDENT, Ink, Style, join_sections
from bfckit.reporters.terminal.usage import NO_OP, leak_lines
from bfckit.sizes import format_size

SHOWN = 5
SHOWN_AGAINST = 2


def render_diff(diff: Diff, notes: Sequence[str], style: Style) -> str:
    headline = style.paragraph(_headline(diff), Ink.BOLD)
    for label, side in (("A", diff.before), ("B", diff.after)):
        headline += style.paragraph(_origin(side), Ink.FAINT, prefix=f"{label}: ")
    return join_sections(
        headline,
        leak_lines("B", diff.steady_growth, style),
        _figures(diff, style),
        _changes("By op", diff.by_op, op_cells, diff, style),
        _changes("By size", diff.by_size_class, size_cells, diff, style),
        [line for note in notes[:SHOWN] for line in style.paragraph(note, Ink.FAINT)],
    )


def _headline(diff: Diff) -> str:
    before, after = format_size(diff.before.in_use_bytes), format_size(diff.after.in_use_bytes)
    if diff.growth_bytes == 0:
        is_same = not (diff.by_size_class or diff.by_op)
        return f"{'Nothing grew: both' if is_same else 'Both'} have {after} in use."
    verb = "grew" if diff.growth_bytes > 0 else "shrank"
    return f"Memory in use {verb} by {format_size(abs(diff.growth_bytes))}, from {before} to {after}."


def _origin(side: Side) -> str:
    what = side.source or ("a trace" if side.usage else "a heap")
    return ", ".join(filter(None, [what, side.allocator_name, side.moment]))


def signed(size: int) -> str:
    return f"{'+' if size > 0 else ''}{format_size(size)}"


def _figures(diff: Diff, style: Style) -> list[str]:
    names = {"In use": "in_use_bytes", "  padding": "padding_bytes", "Pool": "pool_bytes"}
    if diff.before.unseen_bytes or diff.after.unseen_bytes:
        names["  not itemised"] = "unseen_bytes"
    rows = [("", "A", "B", "Change")]
    for label, name in names.items():
        before, after = getattr(diff.before, name), getattr(diff.after, name)
        if before is not None and after is not None:
            rows.append((label, format_size(before), format_size(after), signed(after - before)))
    before, after = diff.before.chunk_count, diff.after.chunk_count
    rows.append(
        ("Used chunks", f"{before:,}", f"{after:,}", f"{after - before:+,}" if after != before else "0")
    )
    return style.table(rows, "<>>>")


def _changes(
    title: str,
    changes: Sequence[Change],
    cells: Callable[[Change], tuple[str, str]],
    diff: Diff,
    style: Style,
) -> list[str]:
    grown = [change for change in changes if change.growth_bytes > 0]
    shrunk = list(changes[len(grown) :])
    most_grown, most_shrunk = (SHOWN, SHOWN_AGAINST) if diff.growth_bytes >= 0 else (SHOWN_AGAINST, SHOWN)
    shown = grown[:most_grown] + shrunk[-most_shrunk:]
    if not shown:
        return []
    rows = [(signed(change.growth_bytes), *cells(change)) for change in shown]
    if unseen := diff.after.unseen_bytes - diff.before.unseen_bytes:
        place = sum(change.growth_bytes > unseen for change in shown)
        rows.insert(place, (signed(unseen), "", "(not itemised)"))
    lines = [style.paint(title, Ink.BOLD), *style.table(rows, "><<")]
    if hidden := len(changes) - len(shown):
        # The list of ops may be cut short, but that of sizes never is.
        whole = sum(each.growth_bytes for each in diff.by_size_class)
        rest = signed(whole - sum(each.growth_bytes for each in shown))
        at_least = "at least " if MOST_CHANGES in (len(grown), len(shrunk)) else ""
        text = f"{rest} in {at_least}{counted(hidden, 'other')}: see --json."
        lines += style.paragraph(text, Ink.FAINT, prefix=INDENT)
    return lines


def op_cells(change: Change) -> tuple[str, str]:
    before = "" if change.before_count == change.after_count else f"{change.before_count:,} to "
    return f"{before}{counted(change.after_count, 'chunk')}", change.op_name or NO_OP


def size_cells(change: Change) -> tuple[str, str]:
    low = change.size_class_bytes or 0
    count, size = change.size_count_growth, format_size(change.size_bytes)
    lead = f"{abs(count):,} {'more' if count > 0 else 'fewer'} of {size}" if count else f"padding of {size}"
    is_all = (
        count == change.after_count - change.before_count and count * change.size_bytes == change.growth_bytes
    )
    return f"{_power(low)} to {_power(2 * low)}", lead if is_all else f"led by {lead}"


def _power(size: int) -> str:
    return format_size(size).replace(".00", "")
