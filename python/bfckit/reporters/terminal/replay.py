"""A replay on one screen."""

from collections.abc import Sequence

from bfckit.analysis.incident import Incident
from bfckit.analysis.replay_summary import ReplaySummary
from bfckit.analysis.settings import Settings
from bfckit.analysis.words import counted, percent
from bfckit.model.trace import Trace
from bfckit.reporters.terminal.incident import incident_details
from bfckit.reporters.terminal.style import INDENT, Ink, Style, join_sections
from bfckit.sizes import MAX_SIZE, format_size

LABEL_WIDTH = 11


def render_replay(summary: ReplaySummary, incident: Incident | None, trace: Trace, style: Style) -> str:
    subject = "What was recorded" if trace.failed_request_count else "The run"
    headline = style.paragraph(_verdict(summary, subject), Ink.GOOD if summary.fits else Ink.BAD)
    if incident is not None:
        by_op = f" by {incident.op_name}" if incident.op_name else ""
        tensor = f" ({incident.tensor})" if incident.tensor else ""
        request = f"A request for {format_size(incident.requested_bytes)}{tensor}{by_op} failed."
        headline += style.paragraph(f"{request} {incident.summary}", Ink.BOLD)
    return join_sections(
        headline,
        [line for label, text in _facts(summary) for line in labelled_rows(label, text, style)],
        *(incident_details(incident, style) if incident else ()),
        assumption_lines(summary.assumptions, style),
    )


def _verdict(summary: ReplaySummary, subject: str) -> str:
    limit = summary.settings.limit_bytes if summary.settings else None
    if limit == MAX_SIZE and summary.fits:
        return "There is no limit for the run to fit in. Give one with --limit."
    answer = "fits" if summary.fits else "does not fit"
    verdict = f"{subject} {'probably ' if summary.approximate else ''}{answer}"
    if limit is not None:
        verdict += f" in {format_size(limit)}"
    if summary.fits:
        return f"{verdict}."
    if summary.first_failure_event is not None:
        where = f"event {summary.first_failure_event + 1:,} of {summary.event_count:,}"
        return f"{verdict}: it fails at {where}."
    if limit is not None and (summary.earlier_peak_bytes or 0) <= limit:
        return f"{verdict}: its own totals are higher, with the events that are missing."
    earlier = format_size(summary.earlier_peak_bytes or 0)
    return f"{verdict}: it had {earlier} in use before the trace began."


def _facts(summary: ReplaySummary) -> list[tuple[str, str]]:
    facts = [("Allocator", summary.allocator_name)]
    if summary.settings is not None:
        facts.append(("Settings", describe_settings(summary.settings)))
    if summary.settings is None or summary.recorded_settings.over(summary.settings) != summary.settings:
        facts.append(("Recorded", describe_settings(summary.recorded_settings)))
    failed = f"{summary.failure_count:,}" if summary.failure_count else "none"
    facts.append(("Replayed", f"{counted(summary.allocation_count, 'request')}, {failed} failed"))
    if summary.matched_addresses is not None and summary.allocation_count and not summary.initial_bytes:
        matched, total = summary.matched_addresses, summary.allocation_count
        facts.append(("Addresses", f"{matched:,} of {total:,} as recorded ({percent(matched, total)})"))
    if summary.peak_bytes is not None:
        pool = "" if summary.pool_bytes is None else f", in a pool of {format_size(summary.pool_bytes)}"
        facts.append(("Peak", f"{format_size(summary.peak_bytes)} in use{pool}"))
    if (earlier := summary.earlier_peak_bytes or 0) > summary.initial_bytes:
        facts.append(("Earlier", f"a peak of {format_size(earlier)} before the trace began"))
    return facts


def describe_settings(settings: Settings) -> str:
    limit = settings.limit_bytes
    parts = [] if limit is None else ["no limit" if limit == MAX_SIZE else f"limit {format_size(limit)}"]
    switches = {"growth": settings.allow_growth, "garbage collection": settings.garbage_collection}
    parts += [f"{name} {'on' if is_on else 'off'}" for name, is_on in switches.items() if is_on is not None]
    if settings.fragmentation_fraction:
        parts.append(f"fragmentation fraction {settings.fragmentation_fraction:.3g}")
    if settings.enable_spatial_partitioning:
        parts.append("spatial partitioning on")
    return ", ".join(parts)


def assumption_lines(assumptions: Sequence[str], style: Style) -> list[str]:
    return [line for text in assumptions for line in style.paragraph(text, Ink.FAINT, prefix="- ")]


def labelled_rows(label: str, text: str, style: Style) -> list[str]:
    return style.paragraph(text, prefix=f"{INDENT}{label:<{LABEL_WIDTH}}")
