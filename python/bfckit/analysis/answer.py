"""All that `explain` and `run` have to say."""

from collections.abc import Sequence
from typing import NamedTuple

from bfckit.analysis.incident import Incident
from bfckit.analysis.other_failures import Other, name_others
from bfckit.model.evidence import Evidence
from bfckit.model.failure import Outcome, OutcomeEvidence


class Answer(NamedTuple):
    """Fields of the message `Report`, and the names of the logs and dumps that were read."""

    incidents: tuple[Incident, ...]
    lead_incident: int | None
    other_failures: tuple[Other, ...]
    notes: tuple[str, ...]
    sources: tuple[str, ...]
    exit_status: int | None


def conclude(incidents: Sequence[Incident], evidence: Evidence, exit_status: int | None = None) -> Answer:
    profile_names = {profile.source for profile in evidence.profiles}
    return Answer(
        incidents=tuple(incidents),
        lead_incident=_lead(incidents),
        other_failures=name_others(evidence.other_failures),
        notes=(*evidence.skipped, *_profile_notes(evidence)),
        sources=tuple(name for name in evidence.sources if name not in profile_names),
        exit_status=exit_status,
    )


def _profile_notes(evidence: Evidence) -> list[str]:
    return [
        f'{profile.source or "This"} is a profile: "bfckit replay" says whether it fits a limit.'
        for profile in evidence.profiles
    ]


def _lead(incidents: Sequence[Incident]) -> int | None:
    """Return the one that killed the job, or else the one that tells most. The first wins a tie."""
    return max(range(len(incidents)), key=lambda index: _weight(incidents[index], index), default=None)


def _weight(incident: Incident, index: int) -> tuple[int, ...]:
    failure = incident.failure
    if incident.is_bare_heap:
        return (1, index)
    if failure.is_soft:
        return (0, failure.run, failure.requested_bytes or 0)
    if failure.outcome is Outcome.FATAL:
        # A job can catch an error and go on, so it is the last one that killed it.
        raised = failure.outcome_evidence is OutcomeEvidence.EXCEPTION
        line = failure.outcome_quote.line if raised and failure.outcome_quote else 0
        return (4, failure.run, failure.requested_bytes is not None, line, failure.heap is not None)
    return (3 if failure.outcome is Outcome.UNKNOWN else 2, failure.run, failure.heap is not None)
