"""One run of a job, with its attempts folded into failures."""

from dataclasses import replace
from typing import Any

from bfckit.model.failure import Failure, Framework, Missing, Outcome, OutcomeEvidence, Place, figures_of
from bfckit.readers.logs.attempt import Attempt
from bfckit.readers.logs.devices import Devices, gpu_index
from bfckit.readers.logs.figures import Figures
from bfckit.readers.logs.grammar import Setting
from bfckit.readers.logs.sizes import Size


class Run:
    def __init__(self, first_line: int) -> None:
        self.first_line = first_line
        self.devices = Devices()
        self.banners: set[Setting] = set()
        self.attempts: list[Attempt] = []
        self.has_raised = False
        self._names_later_gpu = False
        self.raising_framework: Framework | None = None
        self.mentions: set[Framework] = set()
        self._kept: dict[object, list[Attempt]] = {}

    @property
    def has_several_pools(self) -> bool:
        return self._names_later_gpu or self.devices.count > 1

    def add(self, attempt: Attempt) -> None:
        self._names_later_gpu |= gpu_index(attempt.allocator_name) > 0
        attempt.refusals = self.devices.refusals(attempt.allocator_name)
        attempt.garbage_collections = self.devices.garbage_collections
        attempt.on_figures = self._forget_repeats
        self.attempts.append(attempt)

    def _forget_repeats(self, attempt: Attempt) -> None:
        """Of one request's heaps, only the first, the last and the first with an error can be shown."""
        if attempt.figures.heap is None or attempt.request is None:
            return
        kept = self._kept.setdefault((_request(attempt), _limit(attempt)), [])
        if len(kept) > 1 and not (kept[-1].has_error and not any(each.has_error for each in kept[:-1])):
            dropped = kept.pop()
            dropped.figures = Figures(sizes=dropped.figures.sizes)
        kept.append(attempt)

    def failures(self, source: str | None, number: int, exited_cleanly: bool) -> list[Failure]:
        repeats: dict[object, list[Attempt]] = {}
        # Another limit means another run, even if nothing marks where it starts.
        limits = {_request(each): _limit(each) for each in reversed(self.attempts) if _limit(each)}
        for attempt in self.attempts:
            request = _request(attempt)
            limits[request] = _limit(attempt) or limits.get(request)
            repeats.setdefault((request, limits[request]), []).append(attempt)
        groups = sorted(repeats.values(), key=lambda attempts: attempts[0].is_soft)
        failures = [self._failure(attempts, Place(source, attempts[0].line), number) for attempts in groups]
        return [_exited_cleanly(failure) for failure in failures] if exited_cleanly else failures

    def _failure(self, attempts: list[Attempt], place: Place, number: int) -> Failure:
        # A request that failed again and again without an error was survived, as far as the last one shows.
        verdict = max(attempts, key=lambda each: each.evidence is OutcomeEvidence.EXCEPTION)
        verdict = verdict if verdict.evidence is OutcomeEvidence.EXCEPTION else attempts[-1]
        shown = max(
            attempts, key=lambda each: (each.figures.heap is not None, each.has_error, each.follows_cut)
        )
        told = shown if shown.has_error else verdict
        framework = self._framework(told)
        limit, allow_growth = self.devices.pool(shown.allocator_name, framework)
        limit = None if shown.follows_cut else limit
        opening = attempts[0] if shown.follows_cut else shown
        sizes = {"requested_bytes": shown.request, "limit_bytes": limit, **shown.figures.sizes}
        known = {name: size for name, size in sizes.items() if size is not None}
        fields: dict[str, Any] = {"allocator_name": shown.allocator_name, "allow_growth": allow_growth}
        fields |= {name: value for name, (value, _) in known.items()} | shown.figures.others
        if shown.figures.heap is not None:
            stats = (
                "allocator_name",
                "limit_bytes",
                "peak_bytes",
                "largest_allocation_bytes",
                "allocation_count",
            )
            stated = {name: fields[name] for name in stats if name in fields}
            fields |= figures_of(replace(shown.figures.heap, **stated))
        return Failure(
            **fields,
            approximate=frozenset(name for name, (_, slack) in known.items() if slack),
            op_name=opening.op_name or told.op_name,
            shape=told.shape,
            data_type=told.data_type,
            outcome_evidence=verdict.proven_evidence,
            outcome_quote=verdict.quote if verdict.proven_evidence is verdict.evidence else None,
            occurrences=max(1, sum(not each.follows_cut for each in attempts)),
            is_soft=shown.is_soft,
            refusals=shown.refusals,
            garbage_collections=shown.garbage_collections,
            card=self.devices.card(shown.allocator_name),
            framework=framework,
            era=_era(shown) or opening.era,
            executable=next((each.executable for each in attempts if each.executable), None),
            missing=self._missing(shown, verdict, "limit_bytes" in known),
            places=(place,),
            run=number,
        )

    def _framework(self, attempt: Attempt) -> Framework | None:
        if self.raising_framework and attempt.evidence is OutcomeEvidence.EXCEPTION:
            return self.raising_framework
        if attempt.framework is Framework.TENSORFLOW:
            return attempt.framework
        if Framework.JAX in self.mentions:
            return Framework.JAX
        if attempt.op_name or (Framework.TENSORFLOW in self.mentions and attempt.framework is None):
            return Framework.TENSORFLOW
        return attempt.framework or self.raising_framework

    def _missing(self, shown: Attempt, verdict: Attempt, has_limit: bool) -> tuple[Missing, ...]:
        figures = shown.figures
        is_missing = {
            Missing.REQUEST: shown.request is None,
            Missing.LIMIT: not has_limit,
            Missing.CHUNK_LIST: figures.heap is None and not figures.lists_chunks,
            Missing.PART_OF_CHUNK_LIST: figures.heap is None
            and figures.lists_chunks
            and not figures.is_shared,
            Missing.OWN_REPORT: figures.is_shared,
            Missing.REQUESTED_SIZES: True,
            Missing.ENDING: verdict.proven_evidence.outcome is Outcome.UNKNOWN and not self.has_raised,
        }
        return tuple(part for part, holds in is_missing.items() if holds)


def _request(attempt: Attempt) -> object:
    return attempt.allocator_name, attempt.request[0] if attempt.request else attempt, attempt.is_soft


def _limit(attempt: Attempt) -> Size | None:
    return attempt.figures.sizes.get("limit_bytes")


def _era(attempt: Attempt) -> str | None:
    if attempt.era == "2.2-2.21" and _limit(attempt):
        return attempt.figures.era or "2.2-2.20"
    return attempt.era or attempt.figures.era


def _exited_cleanly(failure: Failure) -> Failure:
    if failure.is_soft:
        return failure
    if failure.outcome_evidence is OutcomeEvidence.EXCEPTION:
        return replace(failure, outcome_evidence=OutcomeEvidence.EXCEPTION_AND_STATUS_0)
    missing = tuple(part for part in failure.missing if part is not Missing.ENDING)
    return replace(
        failure, outcome_evidence=OutcomeEvidence.EXITED_CLEANLY, outcome_quote=None, missing=missing
    )
