"""What a job needs, on one screen."""

from dataclasses import replace

from bfckit.analysis.fit.search import MIB
from bfckit.analysis.fit.summary import FitChoice, FitSummary
from bfckit.analysis.settings import Settings
from bfckit.reporters.terminal.replay import assumption_lines, describe_settings, labelled_rows
from bfckit.reporters.terminal.style import INDENT, Ink, Style, join_sections
from bfckit.sizes import format_size


def render_fit(summary: FitSummary, style: Style) -> str:
    recorded = next(choice for choice in summary.choices if choice.is_recorded)
    verdict = _batch_verdict(summary, style) if summary.batches else _limit_verdict(summary, style)
    notes = [text for text in summary.assumptions if text != summary.why_unsafe]
    return join_sections(
        verdict + style.paragraph(summary.why_unsafe or "", Ink.BAD),
        [line for label, text in _facts(summary, recorded) for line in labelled_rows(label, text, style)],
        _ranking(summary, style),
        _to_paste(summary, style),
        assumption_lines(notes, style),
    )


def exact_limit(num_bytes: int) -> str:
    """A limit is given exactly, since one that was rounded down may not fit."""
    return f"{num_bytes // MIB:,} MiB"


def _limit_verdict(summary: FitSummary, style: Style) -> list[str]:
    probably = "probably " if summary.approximate else ""
    safe, minimum, limit = summary.safe_limit_bytes, summary.minimum_limit_bytes, summary.limit_bytes
    subject = f"A limit of {exact_limit(safe)} is {probably}safe. This run"
    if summary.why_unsafe:
        subject = "What was recorded"
    headline = f"{subject} {probably}fits in {exact_limit(minimum)}."
    lines = style.paragraph(headline, Ink.BOLD)
    if limit is None:
        return lines
    if summary.is_limit_safe:
        return lines + style.paragraph(f"{format_size(limit)} is {probably}enough.", Ink.GOOD)
    if summary.fits_limit and summary.why_unsafe:
        return lines + style.paragraph(f"{format_size(limit)} is enough for the recorded steps.", Ink.BOLD)
    verdict = "is too tight to rely on" if summary.fits_limit else f"is {probably}not enough"
    return lines + style.paragraph(f"{format_size(limit)} {verdict}.", Ink.BAD)


def _batch_verdict(summary: FitSummary, style: Style) -> list[str]:
    limit = format_size(summary.limit_bytes or 0)
    if not summary.largest_batch:
        return style.paragraph(f"Not even a batch of 1 is safe in {limit}.", Ink.BAD)
    about = "about " if summary.approximate else ""
    holds = "fits the recorded steps" if summary.why_unsafe else "is safe"
    return style.paragraph(
        f"The largest batch that {holds} in {limit} is {about}{summary.largest_batch:,}.", Ink.GOOD
    )


def _facts(summary: FitSummary, recorded: FitChoice) -> list[tuple[str, str]]:
    facts = [("Allocator", summary.allocator_name)] if summary.allocator_name else []
    facts.append(("Settings", in_effect(recorded.settings)))
    if summary.batches:
        listed = ", ".join(map(str, summary.batches))
        facts.append(("Batches", f"{listed}; the sizes below are for {summary.batches[-1]}"))
    scope = "these steps alone" if summary.why_unsafe else "the job"
    facts += [
        ("Safe", f"{exact_limit(summary.safe_limit_bytes)}: leaves room for other runs of {scope}"),
        ("Minimum", f"{exact_limit(summary.minimum_limit_bytes)}: the recorded order of requests fits"),
    ]
    if larger := [limit for limit in recorded.failing_limit_bytes if limit > summary.minimum_limit_bytes]:
        facts.append(("", f"It fails at some larger limits, up to {exact_limit(larger[-1])}."))
    facts.append(("Floor", f"{format_size(summary.floor_bytes)}: the most that was asked for at once"))
    return facts


def in_effect(settings: Settings) -> str:
    """Garbage collection does nothing for a pool that is taken whole."""
    return describe_settings(
        settings if settings.allow_growth else replace(settings, garbage_collection=None)
    )


def _ranking(summary: FitSummary, style: Style) -> list[str]:
    if len(summary.choices) == 1:
        return style.paragraph("The limit is the only setting of this allocator that can be changed.")
    rows = [
        (
            "Batch" if summary.batches else "",
            "Safe",
            "Saves",
            "Minimum",
            "Growth",
            "Collection",
            "Fraction",
            "",
        )
    ]
    rows += map(_row, summary.choices)
    return [style.paint("Settings, best first", Ink.BOLD), *style.table(rows, ">>>><<<<")]


def _row(choice: FitChoice) -> tuple[str, str, str, str, str, str, str, str]:
    settings = choice.settings
    return (
        "" if choice.largest_batch is None else f"{choice.largest_batch:,}",
        exact_limit(choice.safe_limit_bytes),
        "" if choice.is_recorded else exact_limit(choice.saved_bytes),
        exact_limit(choice.minimum_limit_bytes),
        "on" if settings.allow_growth else "off",
        ("on" if settings.garbage_collection else "off") if settings.allow_growth else "",
        f"{settings.fragmentation_fraction:.3g}" if settings.fragmentation_fraction else "",
        "as run" if choice.is_recorded else "",
    )


def _to_paste(summary: FitSummary, style: Style) -> list[str]:
    best = summary.choices[0]
    if not best.lines or best.largest_batch == 0:
        return []
    goal = f"a batch of {best.largest_batch:,}" if summary.batches else exact_limit(best.safe_limit_bytes)
    title = f"To run {'with' if summary.batches else 'in'} {goal}"
    if summary.platform.on_device:
        title += ", before the GPU is first used"
    # A line to paste is never wrapped.
    return [*style.paragraph(title, Ink.BOLD), *(INDENT + style.paint(line, Ink.CODE) for line in best.lines)]
