"""The outcome and the cause of an incident, in words."""

from typing import TYPE_CHECKING

from bfckit.analysis.cause import Cause, is_over_limit, needed_bytes
from bfckit.analysis.platform import Memory, Origin
from bfckit.analysis.words import about, counted, figure, percent
from bfckit.model.failure import OutcomeEvidence
from bfckit.sizes import format_size

if TYPE_CHECKING:
    from bfckit.analysis.incident import Incident

_OUTCOMES = {
    OutcomeEvidence.EXCEPTION: "This killed the job: it ended in an out-of-memory exception.",
    OutcomeEvidence.OP_FAILED: "This killed the job: the op failed, and nothing shows that the job went on.",
    OutcomeEvidence.SOFT_WARNING: "This did not kill the job: it is only a warning.",
    OutcomeEvidence.CARRIED_ON: "This did not kill the job: no error follows, and it carried on.",
    OutcomeEvidence.EXITED_CLEANLY: "This did not kill the job: it carried on, and exited with status 0.",
    OutcomeEvidence.LOG_ENDS: "The log stops before it shows whether this killed the job.",
    OutcomeEvidence.LOG_CUT: "Lines are missing, so the log does not show whether this killed the job.",
    OutcomeEvidence.EXCEPTION_AND_STATUS_0: (
        "This may have killed the job: it printed an out-of-memory exception, but exited with status 0. "
        "Either it caught the exception, or a pipe or a script hid its status."
    ),
    OutcomeEvidence.NO_LOG: "Without a log, there is no telling whether this killed the job.",
}
_NEEDED_FOR_A_CAUSE = {
    "requested_bytes": "the request",
    "limit_bytes": "the limit",
    "in_use_bytes": "what was in use",
}


def outcome_sentence(incident: "Incident") -> str:
    if incident.origin in (Origin.EXCEPTION, Origin.LIBRARY):
        return "The request failed with an exception, which ends a job unless it is caught."
    return _OUTCOMES[incident.failure.outcome_evidence]


def request_sentence(incident: "Incident") -> str:
    failure = incident.failure
    size = "a tensor" if failure.requested_bytes is None else figure(failure, "requested_bytes")
    tensor = f" ({'' if failure.data_type else 'shape '}{incident.tensor})" if incident.tensor else ""
    op = f" for {failure.op_name}" if failure.op_name else ""
    times = f", {failure.occurrences:,} times" if (failure.occurrences or 0) > 1 else ""
    name = failure.allocator_name or ""
    subject = name if "_" in name else f"The allocator {name}".strip()
    return f"{subject} could not allocate {size}{tensor}{op}{times}."


def cause_sentence(incident: "Incident") -> str:
    failure, cause = incident.failure, incident.cause
    if incident.is_bare_heap:
        return _state(incident)
    if cause is Cause.UNKNOWN:
        return _unknown(incident)
    limit = f"the limit of {figure(failure, 'limit_bytes')}"
    if cause is Cause.REQUEST_EXCEEDS_LIMIT:
        return f"The request alone is too large: it exceeds {limit} by {_miss(incident)}."
    if cause is Cause.GROWTH_REFUSED:
        giver = "device" if incident.platform.on_device else "system"
        return (
            f"The pool could not grow: it had only {figure(failure, 'pool_bytes')} of {limit}, "
            f"but the {giver} would give no more{_hole(incident)}."
        )
    if cause is Cause.PADDING:
        return (
            f"It would fit but for padding: the request went over {limit} by {_miss(incident)}, while "
            f"{figure(failure, 'padding_bytes')} lay unused in the tails of chunks handed out whole."
        )
    in_use = figure(failure, "in_use_bytes")
    if cause is Cause.FRAGMENTATION:
        return (
            f"The pool is fragmented: with {in_use} of {limit} in use there is enough room, "
            f"but in no one piece{_hole(incident)}."
        )
    full = f"The pool is full: with {in_use} already in use, the request"
    caveat = " Padding is not known, and counts as none." if failure.padding_bytes is None else ""
    if is_over_limit(failure):
        return f"{full} went over {limit} by {_miss(incident)}.{caveat}"
    share = percent(needed_bytes(failure), failure.limit_bytes or 0)
    return f"{full} would take it to {share} of {limit}{_hole(incident)}.{caveat}"


def _miss(incident: "Incident") -> str:
    return about(incident.missed_by_bytes or 0, "missed_by_bytes" in incident.approximate)


def _hole(incident: "Incident") -> str:
    if incident.missed_by_bytes is None or is_over_limit(incident.failure):
        return ""
    return f"; the largest hole was too small by {_miss(incident)}"


def _unknown(incident: "Incident") -> str:
    failure = incident.failure
    if incident.platform.memory is Memory.SYSTEM and failure.limit_bytes is None:
        return "The system would not give that much RAM. No pool or limit is known for this allocator."
    lacking = [words for name, words in _NEEDED_FOR_A_CAUSE.items() if getattr(failure, name) is None]
    if not lacking:
        return (
            f"The limit of {figure(failure, 'limit_bytes')} had room, with {figure(failure, 'in_use_bytes')} "
            "in use. The pool is fragmented or could not grow; its size would tell, but is not given."
        )
    listed = " or ".join(filter(None, [", ".join(lacking[:-1]), lacking[-1]]))
    return f"The cause is not known: the evidence does not give {listed}{_hole(incident)}."


def _state(incident: "Incident") -> str:
    failure = incident.failure
    if not failure.pool_bytes:
        return "The pool is empty: the allocator holds no memory."
    share = percent(failure.in_use_bytes or 0, failure.pool_bytes)
    pool = f"The {format_size(failure.pool_bytes)} pool is {share} in use"
    if incident.hole_count == 0:
        return f"{pool}, with no hole left."
    return f"{pool}, and its largest hole is {format_size(failure.largest_free_bytes or 0)}."


def pool_sentence(incident: "Incident") -> str:
    """Return what is known of the pool, in the least room."""
    failure, parts = incident.failure, []
    if failure.in_use_bytes is not None:
        holes, chunks = incident.hole_count, failure.chunk_count
        count = "" if holes is None or chunks is None else f" in {counted(chunks - holes, 'chunk')}"
        padding = f", {figure(failure, 'padding_bytes')} of it padding" if failure.padding_bytes else ""
        parts.append(f"In use: {figure(failure, 'in_use_bytes')}{count}{padding}.")
    if incident.free_bytes is not None:
        free = about(incident.free_bytes, "free_bytes" in incident.approximate)
        count = f" in {counted(incident.hole_count, 'hole')}" if incident.hole_count else ""
        has_largest = failure.largest_free_bytes and incident.hole_count != 1
        largest = f", the largest {figure(failure, 'largest_free_bytes')}" if has_largest else ""
        parts.append(f"Free: {free}{count}{largest}.")
    elif failure.bar and failure.in_use_bytes is None:
        # Any overlap paints a cell, so the bar proves free memory but never a full pool.
        share = failure.bar.count("_")
        parts.append(
            f"The log's bar shows that at least {share}% of the pool was free; it may be far more."
            if share
            else "The log's bar has no free cell, which does not prove that the pool was full."
        )
    return " ".join(parts)


def executable_sentence(incident: "Incident") -> str:
    executable = incident.failure.executable
    if executable is None or executable.total_bytes is None:
        return ""
    parts = {
        "arguments": executable.parameter_bytes,
        "outputs": executable.output_bytes,
        "temporaries": executable.temp_bytes,
    }
    listed = ", ".join(f"{name} {format_size(size)}" for name, size in parts.items() if size)
    detail = f": {listed}" if listed else ""
    return f"The compiled function alone needs {about(executable.total_bytes)}{detail}."
