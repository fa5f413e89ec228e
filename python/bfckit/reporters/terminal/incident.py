"""An incident on one screen."""

from collections.abc import Sequence
from itertools import zip_longest

from bfckit.analysis.cause import Cause
from bfckit.analysis.holders import Holder
from bfckit.analysis.incident import Incident
from bfckit.reporters.terminal.picture import draw_heap
from bfckit.reporters.terminal.style import INDENT, Ink, Style, counted, join_sections, percent
from bfckit.sizes import format_size

SHOWN = 5

CAUSES = {
    Cause.REQUEST_EXCEEDS_LIMIT: "The request alone is larger than the limit.",
    Cause.GROWTH_REFUSED: "The limit had room for it, but the device would not give a region.",
    Cause.POOL_FULL: "The pool is full: the job wants about all there is, or more.",
    Cause.PADDING: "It would fit but for padding, the unused tails of chunks that were handed out whole.",
    Cause.FRAGMENTATION: "The pool is fragmented: enough is left, but in no one piece.",
    Cause.UNKNOWN: "The limit is not known, so neither is the cause.",
}


def render_incidents(incidents: Sequence[Incident], style: Style) -> str:
    rule = style.paint("-" * style.width, Ink.FAINT)
    return f"\n\n{rule}\n\n".join(_render(incident, style) for incident in incidents)


def failure_sentence(incident: Incident) -> str | None:
    """Return which request failed and why, if the request is known."""
    if incident.requested_bytes is None:
        return None
    by_op = f" by {incident.op_name}" if incident.op_name else ""
    return f"A request for {format_size(incident.requested_bytes)}{by_op} failed. {CAUSES[incident.cause]}"


def heap_sections(incident: Incident, style: Style) -> list[list[str]]:
    return [_figures(incident, style), draw_heap(incident.heap, style), _holders(incident, style)]


def _render(incident: Incident, style: Style) -> str:
    headline = failure_sentence(incident) or _state_sentence(incident)
    return join_sections(
        style.paragraph(headline, Ink.BOLD) + style.paragraph(_origin(incident), Ink.FAINT),
        *heap_sections(incident, style),
        style.paragraph(_unknowns(incident), Ink.FAINT),
    )


def _state_sentence(incident: Incident) -> str:
    if incident.pool_bytes == 0:
        return "The pool is empty: the allocator holds no memory."
    share = percent(incident.in_use_bytes, incident.pool_bytes)
    pool = f"The {format_size(incident.pool_bytes)} pool is {share} in use"
    if incident.hole_count == 0:
        return f"{pool}, with no hole left."
    return f"{pool}, and its largest hole is {format_size(incident.largest_free_bytes)}."


def _origin(incident: Incident) -> str:
    parts = [f"Allocator {incident.allocator_name}"] if incident.allocator_name else []
    parts += incident.sources[:1]
    if len(incident.sources) > 1:
        parts.append(f"and {counted(len(incident.sources) - 1, 'more file')} with the same heap")
    return ", ".join(parts)


def _unknowns(incident: Incident) -> str:
    if incident.requested_bytes is not None:
        return ""
    if incident.limit_bytes is not None:
        return "No failed request comes with this heap, so there is no cause to give."
    return (
        "A dump records neither the failed request nor the limit, so it cannot tell the cause. "
        'The log has both: look for "ran out of memory".'
    )


def _figures(incident: Incident, style: Style) -> list[str]:
    pool = incident.pool_bytes
    figures = [
        ("Request", incident.requested_bytes, False, ""),
        ("Limit", incident.limit_bytes, False, ""),
        ("Pool", pool, False, ""),
        ("In use", incident.in_use_bytes, True, counted(incident.chunk_count - incident.hole_count, "chunk")),
        ("  padding", incident.padding_bytes, True, ""),
        ("Free", incident.free_bytes, True, counted(incident.hole_count, "hole")),
        ("  largest hole", incident.largest_free_bytes, True, ""),
    ]
    rows = [
        (label, format_size(size), percent(size, pool) if is_share else "", count)
        for label, size, is_share, count in figures
        if size is not None
    ]
    return style.table(rows, "<>>>")


def _holders(incident: Incident, style: Style) -> list[str]:
    """Return the two tables side by side if there is room, else one above the other."""
    largest, repeated = _largest_table(incident, style), _repeated_table(incident, style)
    offset = max(map(len, largest), default=0) + 2 * len(INDENT)
    if offset + max(map(len, repeated), default=0) > style.width:
        return [*_headed(largest, style), *([""] if repeated else []), *_headed(repeated, style)]
    pairs = zip_longest(largest, repeated, fillvalue="")
    return _headed([f"{left:<{offset}}{right}".rstrip() for left, right in pairs], style)


def _headed(lines: list[str], style: Style) -> list[str]:
    return [style.paint(line, Ink.BOLD) for line in lines[:1]] + lines[1:]


def _largest_table(incident: Incident, style: Style) -> list[str]:
    rows = [
        (
            format_size(holder.size_bytes),
            percent(holder.size_bytes, incident.pool_bytes),
            _request_if_padded(holder),
            holder.op_name or "",
        )
        for holder in incident.holders[:SHOWN]
    ]
    return [f"{INDENT}Largest holders", *style.table(rows, ">>><")] if rows else []


def _request_if_padded(holder: Holder) -> str:
    """Mere rounding is not worth a column."""
    if holder.requested_bytes is None or 100 * holder.requested_bytes > 99 * holder.size_bytes:
        return ""
    return f"asked for {format_size(holder.requested_bytes)}"


def _repeated_table(incident: Incident, style: Style) -> list[str]:
    rows = [
        (
            format_size(repeat.total_bytes),
            percent(repeat.total_bytes, incident.pool_bytes),
            f"{repeat.chunk_count:,} x {format_size(repeat.size_bytes)}",
        )
        for repeat in incident.repeated_sizes[:SHOWN]
    ]
    return [f"{INDENT}Repeated sizes", *style.table(rows, ">>>")] if rows else []
