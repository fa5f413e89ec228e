"""An incident on one screen: the outcome, the cause, the holders, and what to change."""

from collections.abc import Sequence

from bfckit.analysis.incident import Incident
from bfckit.analysis.remedy import Advice, AdviceKind
from bfckit.analysis.sentences import executable_sentence, outcome_sentence, pool_sentence, request_sentence
from bfckit.analysis.words import counted
from bfckit.model.failure import Outcome
from bfckit.reporters.terminal.heap import buffer_table, finding_lines, heap_sections, holder_tables, picture
from bfckit.reporters.terminal.style import INDENT, Ink, Style

SHOWN_HOLDERS = 3
SHOWN_ADVICE = 3

_INKS = {Outcome.FATAL: Ink.BAD, Outcome.RECOVERED: Ink.GOOD, Outcome.UNKNOWN: Ink.BOLD}


def incident_sections(incident: Incident, style: Style, *, names_run: bool) -> list[list[str]]:
    if incident.is_bare_heap:
        return _bare_heap(incident, style)
    headline = style.paragraph(outcome_sentence(incident), _INKS[incident.failure.outcome])
    headline += style.paragraph(request_sentence(incident))
    headline += style.paragraph(_where(incident, names_run), Ink.FAINT)
    # A warning has no cause worth a paragraph that says it is unknown.
    is_quiet = incident.failure.is_soft and incident.missed_by_bytes is None
    return [
        headline,
        [] if is_quiet else style.paragraph(incident.summary, Ink.BOLD),
        *incident_details(incident, style),
    ]


def incident_details(incident: Incident, style: Style) -> list[list[str]]:
    """Return what follows the cause."""
    return [
        _holders(incident, style),
        finding_lines(incident, style),
        _steps("What to change", incident.advice[:SHOWN_ADVICE], style) + _futile(incident, style),
        _steps("To learn more", incident.next_steps, style),
    ]


def place(source: str | None, line: int | None) -> str:
    if line is None:
        return source or ""
    return f"line {line}" if source is None else f"{source}, line {line}"


def _where(incident: Incident, names_run: bool) -> str:
    places = incident.failure.places
    if not places or places[0].source is None:
        return ""
    run = f" (run {incident.failure.run + 1} in the log)" if names_run else ""
    dumps = f", with {counted(len(places) - 1, 'dump')}" if len(places) > 1 else ""
    return f"From {place(places[0].source, places[0].line)}{run}{dumps}"


def _holders(incident: Incident, style: Style) -> list[str]:
    in_use, request = incident.failure.in_use_bytes, incident.failure.requested_bytes
    are_trifles = in_use is not None and 100 * in_use < (request or 0)
    return [
        *style.paragraph(pool_sentence(incident), prefix=INDENT),
        *([] if are_trifles else picture(incident, style, 1) + holder_tables(incident, style, SHOWN_HOLDERS)),
        *style.paragraph(executable_sentence(incident), prefix=INDENT),
        *buffer_table(incident, style, SHOWN_HOLDERS),
    ]


def _steps(title: str, steps: Sequence[Advice], style: Style) -> list[str]:
    lines = [style.paint(title, Ink.BOLD)] if steps else []
    for number, step in enumerate(steps, start=1):
        prefix = f"{INDENT}{number}. " if len(steps) > 1 else INDENT
        sentences = (step.action, step.evidence)
        is_lack = step.kind is AdviceKind.FULL_EVIDENCE
        lines += style.paragraph(" ".join(sentences[::-1] if is_lack else sentences), prefix=prefix)
        # A line to paste is never wrapped.
        lines += [f"{2 * INDENT} {style.paint(code, Ink.CODE)}" for code in (step.line or "").splitlines()]
    return lines


def _futile(incident: Incident, style: Style) -> list[str]:
    listed = "; ".join(f"{remedy.action} ({remedy.evidence})" for remedy in incident.futile_remedies)
    return style.paragraph(f"Would not help: {listed}.", prefix=INDENT) if listed else []


def _bare_heap(incident: Incident, style: Style) -> list[list[str]]:
    origin = [f"Allocator {incident.allocator_name}"] if incident.allocator_name else []
    origin += incident.sources[:1]
    if len(incident.sources) > 1:
        origin.append(f"and {counted(len(incident.sources) - 1, 'more file')} with the same heap")
    unknowns = (
        "A dump records neither the failed request nor the limit, so it cannot tell the cause. "
        'The log has both: look for "ran out of memory".'
        if incident.limit_bytes is None
        else "No failed request comes with this heap, so there is no cause to give."
    )
    return [
        style.paragraph(incident.summary, Ink.BOLD) + style.paragraph(", ".join(origin), Ink.FAINT),
        *heap_sections(incident, style),
        style.paragraph(unknowns, Ink.FAINT),
    ]
