"""A trace on one screen: its peak, what held it, its course, and any steady growth."""

import math
import re
from collections.abc import Sequence

from bfckit.analysis.failed_requests import about_failed_requests
from bfckit.analysis.holdings import Share
from bfckit.analysis.leaks import FEWEST_STEPS, Leak
from bfckit.analysis.usage import Usage
from bfckit.analysis.words import counted, percent
from bfckit.reporters.terminal.style import INDENT, Ink, Style, shortened
from bfckit.sizes import format_size

SHOWN = 5
SHOWN_SHAPES = 3
SHOWN_LEAKS = 3
NO_OP = "(no op recorded)"

_PLAIN_LEVELS = "_.:-=+*#"
_BLOCK_LEVELS = "".join(map(chr, range(0x2581, 0x2589)))
_BESIDE_CHART = len("  Fragmentation    to 1023.99 MiB")


def usage_sections(usage: Usage, style: Style) -> list[list[str]]:
    if usage.peak_event is None:
        return [style.paragraph("The trace has no events.", Ink.BOLD)]
    origin = [f"Allocator {usage.allocator_name}"] if usage.allocator_name else []
    headline = style.paragraph(_peak(usage), Ink.BOLD) + style.paragraph(_when(usage))
    headline += style.paragraph(", ".join(filter(None, [*origin, usage.source])), Ink.FAINT)
    return [
        headline + _warnings(usage, style),
        _growth(usage, style),
        _chart(usage, style) if style.is_grid else [],
        _held(usage, style),
    ]


def usage_table(title: str, usages: Sequence[Usage], lead_name: str | None, style: Style) -> list[str]:
    """Return a line for each of the traces that the screen has no room for."""
    names_differ = len({usage.allocator_name for usage in usages} | {lead_name}) > 1
    rows = [
        (
            format_size(usage.peak_bytes),
            "grows" if usage.steady_growth else "",
            "has gaps" if usage.gap_count else "",
            shortened(usage.allocator_name or "", 26) if names_differ else "",
            _run_name(usage.source or ""),
        )
        for usage in usages[:SHOWN]
    ]
    more = [f"{INDENT}And {len(usages) - SHOWN:,} more: see --json."] if len(usages) > SHOWN else []
    return [style.paint(title, Ink.BOLD), *style.table(rows, "><<<<"), *more] if rows else []


def _run_name(path: str) -> str:
    """Leave out the parts that all of TensorBoard's paths have."""
    return re.sub(r"(?<=[/\\])plugins[/\\]profile(?=[/\\])", "...", path).partition(".xplane.pb")[0]


def leak_lines(subject: str, leaks: Sequence[Leak], style: Style, outlook: str = "") -> list[str]:
    if not leaks:
        return []
    rate = format_size(sum(leak.bytes_per_step for leak in leaks))
    text = f"{subject} grows by {rate} a step, over {leaks[0].step_count:,} steps, which suggests a leak."
    rows = [
        (f"+{format_size(leak.bytes_per_step)}", _kept(leak), leak.op_name or NO_OP)
        for leak in leaks[:SHOWN_LEAKS]
    ]
    return style.paragraph(f"{text} {outlook}", Ink.BAD) + style.table(rows, "><<")


def _kept(leak: Leak) -> str:
    what = _tensor(leak.data_type, leak.shape) or format_size(leak.requested_bytes)
    return f"{leak.chunk_count:,} more of {what}" if leak.chunk_count > 0 else f"grown to {what}"


def _tensor(data_type: str | None, shape: str | None) -> str:
    return shortened(f"{data_type or ''}{shape or ''}", 32)


def _peak(usage: Usage) -> str:
    subject = "The peak in this window" if usage.earlier_peak_bytes else "The peak"
    limit = usage.limit_bytes
    share = f", {percent(usage.peak_bytes, limit)} of the limit of {format_size(limit)}" if limit else ""
    return f"{subject} was {format_size(usage.peak_bytes)}{share}."


def _when(usage: Usage) -> str:
    text = f"It came at event {(usage.peak_event or 0) + 1:,} of {len(usage.trace):,}"
    if usage.peak_seconds is not None:
        text += f", {usage.peak_seconds:.3f} s in"
    return f"{text}, in {usage.peak_op_name}." if usage.peak_op_name else f"{text}."


def _warnings(usage: Usage, style: Style) -> list[str]:
    lines = style.paragraph(about_failed_requests(usage.trace) or "", Ink.BAD)
    if usage.earlier_peak_bytes:
        text = f"The trace starts mid-run, with {format_size(usage.initial_bytes)} in use."
        if (usage.lifetime_peak_bytes or 0) > usage.peak_bytes:
            text += f" The job's peak so far is higher: {format_size(usage.lifetime_peak_bytes or 0)}."
        elif usage.lifetime_peak_bytes is not None:
            text += " No earlier peak was higher."
        lines += style.paragraph(text)
    if usage.first_gap_event is not None:
        lines += style.paragraph(
            f"Events were dropped: the running totals jump in {counted(usage.gap_count or 0, 'place')}, "
            f"first at event {usage.first_gap_event + 1:,}. Counts, holders and padding may be off, "
            "and a higher peak may be missing.",
            Ink.BAD,
        )
    return lines


def _growth(usage: Usage, style: Style) -> list[str]:
    if leaks := usage.steady_growth:
        left = usage.steps_to_limit
        outlook = "" if left is None else f"At this rate the limit is at most {counted(left, 'step')} away."
        advice = "Look for a list, a cache or a metric that keeps these from step to step."
        return leak_lines("Memory", leaks, style, outlook) + style.paragraph(advice, prefix=INDENT)
    if (usage.step_count or 0) >= FEWEST_STEPS:
        return style.paragraph(f"No steady growth over {usage.step_count:,} steps.", Ink.GOOD)
    found = f"only {usage.step_count} steps" if usage.step_count else "no repeating steps"
    return style.paragraph(f"A check for leaks takes {FEWEST_STEPS} steps; this shows {found}.", Ink.FAINT)


def _chart(usage: Usage, style: Style) -> list[str]:
    spans = usage.spans(max(0, style.width - _BESIDE_CHART))
    levels = _BLOCK_LEVELS if style.blocks else _PLAIN_LEVELS
    series: dict[str, list[float | None]] = {
        "In use": [span.most_bytes for span in spans],
        "Padding": [span.most_padding_bytes for span in spans],
        "Fragmentation": [span.most_fragmentation for span in spans],
    }
    rows = []
    for label, values in series.items():
        if (top := max((value for value in values if value is not None), default=None)) is not None:
            heights = [math.ceil(len(levels) * (value or 0) / (top or 1)) for value in values]
            scale = f"{top:.0%}" if label == "Fragmentation" else format_size(int(top))
            rows.append((label, "".join(levels[max(0, each - 1)] for each in heights), f"to {scale}"))
    title = f"Over {counted(usage.allocation_count, 'allocation')}"
    title += f" and {counted(usage.deallocation_count, 'free')}"
    return style.paragraph(title, Ink.BOLD) + (style.table(rows, "<<<") if rows else [])


def _held(usage: Usage, style: Style) -> list[str]:
    def row(size: int, count: int | None, label: str) -> tuple[str, ...]:
        return format_size(size), percent(size, usage.peak_bytes), f"{count:,} x" if count else "", label

    def rows(shares: Sequence[Share], labels: Sequence[str]) -> list[tuple[str, ...]]:
        return [
            row(each.size_bytes, each.chunk_count, text) for each, text in zip(shares, labels, strict=False)
        ]

    ops = rows(usage.by_op[:SHOWN], [share.op_name or NO_OP for share in usage.by_op])
    if not usage.by_op:
        ops = [row(holder.size_bytes, None, "") for holder in usage.holders[:SHOWN]]
    if usage.unseen_bytes:
        why = "(from before the trace)" if usage.initial_bytes else "(in dropped events)"
        ops.insert(0, row(usage.unseen_bytes, None, why))
    tensors = [_tensor(share.data_type, share.shape) or "(no tensor recorded)" for share in usage.by_shape]
    shapes = rows(usage.by_shape[:SHOWN_SHAPES], tensors)
    table = style.table(ops + shapes, ">>><") if ops else []

    figures = [counted(usage.chunk_count, "chunk")]
    if usage.padding_bytes is not None:
        figures.append(f"{format_size(usage.padding_bytes)} of padding")
    if usage.fragmentation is not None:
        figures.append(f"fragmentation {usage.fragmentation:.1%}")
    types = ", ".join(
        f"{share.data_type or 'not recorded'} {percent(share.size_bytes, usage.peak_bytes)}"
        for share in usage.by_data_type[:SHOWN_SHAPES]
    )
    return [
        *style.paragraph(f"At the peak: {', '.join(figures)}", Ink.BOLD),
        *([style.paint(f"{INDENT}{'By op' if usage.by_op else 'Largest holders'}", Ink.BOLD)] if ops else []),
        *table[: len(ops)],
        *([style.paint(f"{INDENT}By shape", Ink.BOLD), *table[len(ops) :]] if shapes else []),
        *style.paragraph(f"By type: {types}" if types else "", prefix=INDENT),
    ]
