"""The one screen of `explain` and `run`, however many incidents there are."""

from collections import Counter
from collections.abc import Sequence

from bfckit.analysis.answer import Answer
from bfckit.analysis.incident import Incident
from bfckit.analysis.other_failures import Other
from bfckit.analysis.words import counted
from bfckit.model.failure import Outcome
from bfckit.reporters.terminal.incident import incident_sections, place
from bfckit.reporters.terminal.style import INDENT, Ink, Style, join_sections, shortened

SHOWN = 3

_KINDS = {
    Outcome.FATAL: "that ended in an error",
    Outcome.RECOVERED: "that the job survived",
    Outcome.UNKNOWN: "of unknown outcome",
}


def render_answer(answer: Answer, style: Style) -> str:
    lead = None if answer.lead_incident is None else answer.incidents[answer.lead_incident]
    others = [line for other in answer.other_failures[:SHOWN] for line in _other(other, style)]
    notes = [line for note in _first_few(answer.notes) for line in style.paragraph(note, Ink.FAINT)]
    if lead is None:
        usage = _usage(answer, style)
        is_only_traces = usage and not (answer.sources or others or answer.exit_status is not None)
        return join_sections(others, *usage, [] if is_only_traces else _no_incident(answer, style), notes)
    sections = incident_sections(lead, style, names_run=any(each.failure.run for each in answer.incidents))
    if lead.failure.outcome is Outcome.FATAL:
        sections.append([line for other in answer.other_failures[:1] for line in _aside(other, style)])
    elif others:
        # What killed the job, if anything did, is not the allocator's failure.
        sections.insert(len(sections) if answer.other_failures[0].may_be_harmless else 0, others)
    sections += _usage_in_brief(answer, style)
    rest = _rest([each for each in answer.incidents if each is not lead], lead)
    return join_sections(
        *sections, style.paragraph(f"{_status(answer, lead)} {rest}".strip(), Ink.FAINT) + notes
    )


def _usage(answer: Answer, style: Style) -> list[list[str]]:
    if answer.lead_usage is None:
        return []
    from bfckit.reporters.terminal.usage import usage_sections, usage_table

    lead = answer.usage[answer.lead_usage]
    rest = sorted((each for each in answer.usage if each is not lead), key=lambda each: -each.peak_bytes)
    return [*usage_sections(lead, style), usage_table("Other peaks", rest, lead.allocator_name, style)]


def _usage_in_brief(answer: Answer, style: Style) -> list[list[str]]:
    if answer.lead_usage is None:
        return []
    from bfckit.reporters.terminal.usage import leak_lines, usage_table

    leaks = answer.usage[answer.lead_usage].steady_growth
    return [
        usage_table("Peaks in profiles (explain one alone for more)", answer.usage, None, style),
        leak_lines("A profile", leaks, style),
    ]


def _first_few(notes: Sequence[str]) -> list[str]:
    more = [f"And {len(notes) - SHOWN:,} more: see --json."] if len(notes) > SHOWN else []
    return [*notes[:SHOWN], *more]


def _no_incident(answer: Answer, style: Style) -> list[str]:
    if answer.other_failures:
        return style.paragraph("There is no failure of TensorFlow's or JAX's BFC allocator here.", Ink.FAINT)
    if answer.exit_status is not None:
        where = "what could be read" if answer.notes else "the job's output"
        return style.paragraph(f"No memory failure found in {where}. {_ending(answer.exit_status)}")
    sources = answer.sources
    if answer.notes and not sources:
        return []
    if answer.usage:
        return style.paragraph(f"No memory failure found in {counted(len(sources), 'log')}.", Ink.FAINT)
    where = f" in {sources[0] if len(sources) == 1 else counted(len(sources), 'file')}" if sources else ""
    hint = (
        "If a job did run out of memory, give its standard error as well, "
        'or run it again with "bfckit run -- python train.py".'
    )
    return style.paragraph(f"No memory failure found{where}.", Ink.GOOD) + style.paragraph(hint, Ink.FAINT)


def _ending(status: int) -> str:
    return f"Signal {-status} ended the job." if status < 0 else f"The job exited with status {status}."


def _status(answer: Answer, lead: Incident) -> str:
    status = answer.exit_status or 0
    is_news = status < 0 or (status and lead.failure.outcome is not Outcome.FATAL)
    return _ending(status) if is_news else ""


def _other(other: Other, style: Style) -> list[str]:
    where = place(other.source, other.line)
    quote = f"{where}: {other.text}" if where else other.text
    return style.paragraph(other.summary, Ink.BOLD) + style.paragraph(
        shortened(quote, 3 * style.width), Ink.FAINT, prefix=INDENT
    )


def _aside(other: Other, style: Style) -> list[str]:
    if other.may_be_harmless:
        return []
    return style.paragraph(
        f"Also: {other.summary.partition('. ')[0]} ({place(other.source, other.line) or other.text})."
    )


def _rest(rest: Sequence[Incident], lead: Incident) -> str:
    if not rest:
        return ""
    counts = Counter(map(_kind, rest))
    listed = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    files = len({source for each in (lead, *rest) for source in each.sources[:1]})
    where = f" in {files:,} files" if files > 1 else ""
    return f"Other incidents{where}: {listed}. --json has them all."


def _kind(incident: Incident) -> str:
    if incident.is_bare_heap:
        return "with only a heap"
    return "for scratch memory (harmless)" if incident.failure.is_soft else _KINDS[incident.failure.outcome]
