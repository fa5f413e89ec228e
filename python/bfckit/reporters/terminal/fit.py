"""What a job needs, on one screen."""

from dataclasses import replace

from bfckit.analysis.fit.search import MIB
from bfckit.analysis.fit.summary import FitChoice, FitSummary
from bfckit.analysis.settings import Settings
from bfckit.reporters.terminal.replay import describe_settings, labelled_rows
from bfckit.reporters.terminal.style import INDENT, Ink, Style, join_sections
from bfckit.sizes import format_size


def render_fit(summary: FitSummary, style: Style) -> str:
    recorded = next(choice for choice in summary.choices if choice.is_recorded)
    return join_sections(
        _batch_verdict(summary, style) if summary.batches else _limit_verdict(summary, style),
        [line for label, text in _facts(summary, recorded) for line in labelled_rows(label, text, style)],
        _ranking(summary, style),
        _to_paste(summary, style),
        [line for text in summary.assumptions for line in style.paragraph(text, Ink.FAINT, prefix="- ")],
    )


def _mib(num_bytes: int) -> str:
    """A limit is given exactly, since one that was rounded down may not fit."""
    return f"{num_bytes // MIB:,} MiB"


def _limit_verdict(summary: FitSummary, style: Style) -> list[str]:
    probably = "probably " if summary.approximate else ""
    safe, minimum, limit = summary.safe_limit_bytes, summary.minimum_limit_bytes, summary.limit_bytes
    lines = style.paragraph(
        f"A limit of {_mib(safe)} is {probably}safe. This run {probably}fits in {_mib(minimum)}.", Ink.BOLD
    )
    if limit is None:
        return lines
    if summary.is_limit_safe:
        return lines + style.paragraph(f"{format_size(limit)} is {probably}enough.", Ink.GOOD)
    verdict = "is too tight to rely on" if summary.fits_limit else f"is {probably}not enough"
    return lines + style.paragraph(f"{format_size(limit)} {verdict}.", Ink.BAD)


def _batch_verdict(summary: FitSummary, style: Style) -> list[str]:
    limit = format_size(summary.limit_bytes or 0)
    if not summary.largest_batch:
        return style.paragraph(f"Not even a batch of 1 is safe in {limit}.", Ink.BAD)
    about = "about " if summary.approximate else ""
    return style.paragraph(
        f"The largest batch that is safe in {limit} is {about}{summary.largest_batch:,}.", Ink.GOOD
    )


def _facts(summary: FitSummary, recorded: FitChoice) -> list[tuple[str, str]]:
    facts = [("Allocator", summary.allocator_name)] if summary.allocator_name else []
    facts.append(("Settings", _in_effect(recorded.settings)))
    if summary.batches:
        listed = ", ".join(map(str, summary.batches))
        facts.append(("Batches", f"{listed}; the sizes below are for {summary.batches[-1]}"))
    facts += [
        ("Safe", f"{_mib(summary.safe_limit_bytes)}: leaves room for other runs of the job"),
        ("Minimum", f"{_mib(summary.minimum_limit_bytes)}: the recorded order of requests fits"),
    ]
    if larger := [limit for limit in recorded.failing_limit_bytes if limit > summary.minimum_limit_bytes]:
        facts.append(("", f"It fails at some larger limits, up to {_mib(larger[-1])}."))
    facts.append(("Floor", f"{format_size(summary.floor_bytes)}: the most that was asked for at once"))
    return facts


def _in_effect(settings: Settings) -> str:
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
        _mib(choice.safe_limit_bytes),
        "" if choice.is_recorded else _mib(choice.saved_bytes),
        _mib(choice.minimum_limit_bytes),
        "on" if settings.allow_growth else "off",
        ("on" if settings.garbage_collection else "off") if settings.allow_growth else "",
        f"{settings.fragmentation_fraction:.3g}" if settings.fragmentation_fraction else "",
        "as run" if choice.is_recorded else "",
    )


def _to_paste(summary: FitSummary, style: Style) -> list[str]:
    best = summary.choices[0]
    if not best.lines or best.largest_batch == 0:
        return []
    goal = f"a batch of {best.largest_batch:,}" if summary.batches else _mib(best.safe_limit_bytes)
    title = f"To run {'with' if summary.batches else 'in'} {goal}"
    if summary.platform.on_device:
        title += ", before the GPU is first used"
    # A line to paste is never wrapped.
    return [*style.paragraph(title, Ink.BOLD), *(INDENT + style.paint(line, Ink.CODE) for line in best.lines)]
