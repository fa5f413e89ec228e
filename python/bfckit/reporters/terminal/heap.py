"""The figures, the picture and the holders of a heap."""

from itertools import zip_longest

from bfckit.analysis.holders import Holder
from bfckit.analysis.incident import Incident
from bfckit.analysis.words import counted, percent
from bfckit.reporters.terminal.style import INDENT, Ink, Style, shortened
from bfckit.sizes import format_size

SHOWN = 5


def heap_sections(incident: Incident, style: Style) -> list[list[str]]:
    """Return the full view of an incident that has a heap."""
    findings = finding_lines(incident, style)
    return [_figures(incident, style), picture(incident, style), holder_tables(incident, style), findings]


def picture(incident: Incident, style: Style, row_count: int = 3) -> list[str]:
    if incident.failure.heap is None or not style.is_grid:
        return []
    # The picture needs NumPy, whose import takes longer than all the rest of a short answer.
    from bfckit.reporters.terminal.picture import draw_heap

    return draw_heap(incident.failure.heap, style, row_count)


def finding_lines(incident: Incident, style: Style) -> list[str]:
    return [line for each in incident.findings for line in style.paragraph(each.text, prefix=f"{INDENT}- ")]


def buffer_table(incident: Incident, style: Style, shown: int) -> list[str]:
    """Return XLA's largest buffers. A file and an op are known by the end of their path."""
    rows = [
        (
            format_size(buffer.size_bytes),
            shortened(buffer.shape or "", 26),
            (buffer.source or "").replace("\\", "/").rpartition("/")[2],
            "/".join((buffer.op_name or "").split("/")[-2:]),
        )
        for buffer in incident.peak_buffers[:shown]
    ]
    return _headed([f"{INDENT}Its largest buffers", *style.table(rows, "><<<")], style) if rows else []


def _figures(incident: Incident, style: Style) -> list[str]:
    pool, holes = incident.pool_bytes, incident.hole_count or 0
    figures = [
        ("Request", incident.requested_bytes, False, ""),
        ("Limit", incident.limit_bytes, False, ""),
        ("Pool", pool, False, ""),
        ("In use", incident.in_use_bytes, True, counted(incident.chunk_count - holes, "chunk")),
        ("  padding", incident.padding_bytes, True, ""),
        ("Free", incident.free_bytes, True, counted(holes, "hole")),
        ("  largest hole", incident.largest_free_bytes, True, ""),
    ]
    rows = [
        (label, format_size(size), percent(size, pool) if is_share else "", count)
        for label, size, is_share, count in figures
        if size is not None
    ]
    return style.table(rows, "<>>>")


def holder_tables(incident: Incident, style: Style, shown: int = SHOWN) -> list[str]:
    """Return the two tables side by side if there is room, else one above the other."""
    largest, repeated = _largest_table(incident, style, shown), _repeated_table(incident, style, shown)
    offset = max(map(len, largest), default=0) + 2 * len(INDENT)
    if not style.is_grid or offset + max(map(len, repeated), default=0) > style.width:
        return [*_headed(largest, style), *([""] if repeated else []), *_headed(repeated, style)]
    pairs = zip_longest(largest, repeated, fillvalue="")
    return _headed([f"{left:<{offset}}{right}".rstrip() for left, right in pairs], style)


def _headed(lines: list[str], style: Style) -> list[str]:
    return [style.paint(line, Ink.BOLD) for line in lines[:1]] + lines[1:]


def _largest_table(incident: Incident, style: Style, shown: int) -> list[str]:
    rows = [
        (
            format_size(holder.size_bytes),
            percent(holder.size_bytes, incident.pool_bytes or 0),
            _request_if_padded(holder),
            holder.op_name or "",
        )
        for holder in incident.holders[:shown]
    ]
    return [f"{INDENT}Largest holders", *style.table(rows, ">>><")] if rows else []


def _request_if_padded(holder: Holder) -> str:
    """Mere rounding is not worth a column."""
    if holder.requested_bytes is None or 100 * holder.requested_bytes > 99 * holder.size_bytes:
        return ""
    return f"asked for {format_size(holder.requested_bytes)}"


def _repeated_table(incident: Incident, style: Style, shown: int) -> list[str]:
    rows = [
        (
            format_size(repeat.total_bytes),
            percent(repeat.total_bytes, incident.pool_bytes or 0),
            f"{repeat.chunk_count:,} x {format_size(repeat.size_bytes)}",
        )
        for repeat in incident.repeated_sizes[:shown]
    ]
    return [f"{INDENT}Repeated sizes", *style.table(rows, ">>>")] if rows else []
