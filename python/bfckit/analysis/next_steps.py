"""How to get the evidence that an incident lacks."""

from typing import TYPE_CHECKING

from bfckit.analysis.cause import Cause
from bfckit.analysis.platform import Memory, Origin, Stack
from bfckit.analysis.remedy import Advice, AdviceKind
from bfckit.model.failure import Missing, Outcome, OutcomeEvidence

if TYPE_CHECKING:
    from bfckit.analysis.incident import Incident

_REPLAY = "With it, bfckit replay tries other limits."
_PROFILE = {
    Stack.TENSORFLOW_1: (
        "To see which ops hold the memory, have the error list them (1.5 or later).",
        "options = tf.RunOptions(report_tensor_allocations_upon_oom=True)\nsess.run(op, options=options)",
        "",
    ),
    Stack.TENSORFLOW_2: (
        "Record a profile from before the model is built.",
        'with tf.profiler.experimental.Profile("logs"): train()',
        _REPLAY,
    ),
    Stack.JAX: (
        "Record a profile from before the first array is made.",
        'with jax.profiler.trace("logs"): train()',
        _REPLAY,
    ),
}


def next_steps(incident: "Incident") -> tuple[Advice, ...]:
    failure = incident.failure
    if incident.origin in (Origin.LIBRARY, Origin.REPLAY) or failure.outcome is Outcome.RECOVERED:
        return ()
    lacks_end = (
        failure.outcome is Outcome.UNKNOWN
        and failure.outcome_evidence is not OutcomeEvidence.EXCEPTION_AND_STATUS_0
    )
    is_thin = failure.heap is None or incident.cause is Cause.UNKNOWN or lacks_end
    # The system's allocator keeps no chunk list, however the job is run.
    has_pool = incident.platform.memory is not Memory.SYSTEM or failure.limit_bytes is not None
    steps = [_full_evidence(incident)] if is_thin and has_pool else []
    if has_pool and (profile := _PROFILE.get(incident.platform.stack)):
        steps.append(Advice(AdviceKind.PROFILE, *profile))
    return tuple(steps)


def _full_evidence(incident: "Incident") -> Advice:
    failure = incident.failure
    if incident.is_bare_heap:
        lack = "A dump has neither the request nor the limit."
    elif Missing.OWN_REPORT in failure.missing:
        lack = "Several reports are mixed, and nothing shows which is this request's."
    elif Missing.PART_OF_CHUNK_LIST in failure.missing:
        lack = "Part of the chunk list is cut."
    elif failure.heap is None:
        lack = "There is no chunk list."
    else:
        lack = "The end of the log is missing." if failure.outcome is Outcome.UNKNOWN else "The log is cut."
    if incident.origin in (Origin.RUN, Origin.REHEARSAL):
        action = "If the job sets TF_CPP_MIN_LOG_LEVEL or redirects standard error, take that out."
        return Advice(AdviceKind.FULL_EVIDENCE, action, "grep -rn TF_CPP_MIN_LOG_LEVEL .", lack)
    action = "Give the whole log, made with TF_CPP_MIN_LOG_LEVEL=0, or run the job like this."
    return Advice(AdviceKind.FULL_EVIDENCE, action, "bfckit run -- python train.py", lack)
