"""All that `explain` and `run` have to say."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from bfckit.analysis.incident import Incident
from bfckit.analysis.other_failures import Other, name_others
from bfckit.model.evidence import Evidence
from bfckit.model.failure import Outcome, OutcomeEvidence

if TYPE_CHECKING:
    from bfckit.analysis.usage import Usage


class Answer(NamedTuple):
    """Fields of the message `Report`, and the names of the logs and dumps that were read."""

    incidents: tuple[Incident, ...]
    lead_incident: int | None
    usage: "tuple[Usage, ...]"
    lead_usage: int | None
    other_failures: tuple[Other, ...]
    notes: tuple[str, ...]
    sources: tuple[str, ...]
    exit_status: int | None


def conclude(incidents: Sequence[Incident], evidence: Evidence, exit_status: int | None = None) -> Answer:
    profile_names = {profile.source for profile in evidence.profiles}
    usage = _usage(evidence)
    return Answer(
        incidents=tuple(incidents),
        lead_incident=lead_incident(incidents),
        usage=usage,
        lead_usage=_lead_usage(usage),
        other_failures=name_others(evidence.other_failures),
        notes=evidence.skipped,
        sources=tuple(name for name in evidence.sources if name not in profile_names),
        exit_status=exit_status,
    )


def _usage(evidence: Evidence) -> "tuple[Usage, ...]":
    if not evidence.profiles:
        return ()
    from bfckit.analysis.usage import Usage  # loads NumPy, which most logs do not need

    return tuple(Usage(trace, profile.source) for profile in evidence.profiles for trace in profile.traces)


def _lead_usage(usage: "Sequence[Usage]") -> int | None:
    """Return the one that grows steadily, or else the one with the highest peak."""
    weights = [(bool(each.steady_growth), each.peak_bytes) for each in usage]
    return weights.index(max(weights)) if weights else None


def lead_incident(incidents: Sequence[Incident]) -> int | None:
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
