"""The searches under each choice of settings, ranked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

from bfckit.analysis.failed_requests import about_failed_requests
from bfckit.analysis.fit import caveats
from bfckit.analysis.fit.batch import BatchSearch
from bfckit.analysis.fit.choices import choices, lines_to_paste, platform_of
from bfckit.analysis.fit.events import Events
from bfckit.analysis.fit.limits import Limits, LimitSearch
from bfckit.analysis.fit.search import Advance
from bfckit.analysis.platform import Platform
from bfckit.analysis.settings import Settings
from bfckit.model.trace import Trace

Progress: TypeAlias = Callable[[int, int | None], None]

USUAL_STEPS = 64


@dataclass(frozen=True, kw_only=True)
class FitChoice(Limits):
    """The fields of the message `FitChoice`."""

    settings: Settings
    is_recorded: bool
    saved_bytes: int
    largest_batch: int | None
    lines: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class FitSummary:
    """The fields of the message `Fit`, the platform, and the assumption that belongs in the headline."""

    minimum_limit_bytes: int
    safe_limit_bytes: int
    largest_batch: int | None
    floor_bytes: int
    peak_bytes: int | None
    limit_bytes: int | None
    fits_limit: bool | None
    is_limit_safe: bool | None
    allocator_name: str | None
    batches: tuple[int, ...]
    rerun_count: int
    choices: tuple[FitChoice, ...]
    approximate: bool
    assumptions: tuple[str, ...]
    platform: Platform
    why_unsafe: str | None


def summarize(
    trace: Trace, batches: Mapping[int, Trace], limit_bytes: int | None, progress: Progress | None
) -> FitSummary:
    """`batches` is empty, or else has `trace` as its largest and comes with a limit."""
    events = {batch: Events.of(each) for batch, each in batches.items()}
    batch_search = BatchSearch(batches, events, limit_bytes or 0) if batches else None
    search = LimitSearch(trace, events[max(batches)] if batches else Events.of(trace))
    platform = platform_of(trace)
    known = search.recorded.settings
    recorded = replace(known.over(Settings.usual_for(trace)), limit_bytes=None)
    tried = choices(platform, recorded, search.floor_bytes)

    found: list[FitChoice] = []
    for number, settings in enumerate(tried):
        advance = _advance(progress, number, len(tried))
        limits = search.under(settings, advance)
        wanted = replace(settings, limit_bytes=limit_bytes if batches else limits.safe_limit_bytes)
        found.append(
            FitChoice(
                **vars(limits),
                settings=settings,
                is_recorded=not found,
                saved_bytes=found[0].safe_limit_bytes - limits.safe_limit_bytes if found else 0,
                largest_batch=batch_search.under(settings, advance) if batch_search else None,
                lines=() if trace.failed_request_count else lines_to_paste(trace, wanted, recorded),
            )
        )
    if progress:
        progress(len(tried) * USUAL_STEPS, len(tried) * USUAL_STEPS)

    why_unsafe = about_failed_requests(trace) or caveats.about_growth(trace)
    fits_limit = is_limit_safe = None
    if limit_bytes is not None:
        asked = replace(recorded, limit_bytes=limit_bytes)
        least = max(search.floor_bytes, search.unplayed_peak_bytes)
        fits_limit = limit_bytes >= least and search.trace_fits(asked)
        has_room = fits_limit and limit_bytes >= found[0].safe_limit_bytes
        is_limit_safe = has_room and not why_unsafe and search.reruns.fit(asked, thorough=True)

    doubts = list(dict.fromkeys(filter(None, [why_unsafe, *caveats.about_trace(trace, search)])))
    if batch_search:
        doubts += caveats.about_batches(batches, batch_search, found[0].largest_batch or 0)
    return FitSummary(
        minimum_limit_bytes=found[0].minimum_limit_bytes,
        safe_limit_bytes=found[0].safe_limit_bytes,
        largest_batch=found[0].largest_batch,
        floor_bytes=search.floor_bytes,
        peak_bytes=search.peak_bytes,
        limit_bytes=limit_bytes,
        fits_limit=fits_limit,
        is_limit_safe=is_limit_safe,
        allocator_name=trace.allocator_name,
        batches=tuple(sorted(batches)),
        rerun_count=len(search.reruns),
        # The sort is stable, so among equals the recorded settings come first.
        choices=tuple(sorted(found, key=lambda each: (-(each.largest_batch or 0), each.safe_limit_bytes))),
        approximate=bool(doubts),
        assumptions=(*doubts, *caveats.about_settings(trace, known, found[0].safe_limit_bytes)),
        platform=platform,
        why_unsafe=why_unsafe,
    )


def _advance(progress: Progress | None, number: int, total: int) -> Advance:
    """A search's length is not known before it ends, so its share nears the whole but stays below."""
    steps = count(1)

    def advance() -> None:
        if progress:
            step = next(steps)
            progress(
                number * USUAL_STEPS + USUAL_STEPS * step // (step + USUAL_STEPS // 2), total * USUAL_STEPS
            )

    return advance
