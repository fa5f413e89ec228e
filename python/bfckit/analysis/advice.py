"""What to change, best first."""

from typing import TYPE_CHECKING

from bfckit.analysis import allocator_advice, program_advice
from bfckit.analysis.cause import Cause
from bfckit.analysis.platform import Memory
from bfckit.analysis.remedy import Advice, AdviceKind
from bfckit.model.failure import Outcome, OutcomeEvidence

if TYPE_CHECKING:
    from bfckit.analysis.incident import Incident

# First what mends a fault that was found, then what costs only a setting, then what changes the training.
_RULES = (
    program_advice.drop_references,
    allocator_advice.hide_gpu,
    allocator_advice.free_memory,
    allocator_advice.lift_cap,
    program_advice.feed_batches,
    allocator_advice.growth_off,
    allocator_advice.collect_garbage,
    allocator_advice.less_padding,
    allocator_advice.raise_jax_fraction,
    allocator_advice.raise_host_limit,
    program_advice.donate_arguments,
    program_advice.smaller_model,
    program_advice.smaller_batch,
    program_advice.recompute,
    program_advice.mixed_precision,
    allocator_advice.cuda_malloc_async,
)
_TOO_MUCH = (Cause.REQUEST_EXCEEDS_LIMIT, Cause.POOL_FULL)


def give_advice(incident: "Incident") -> tuple[Advice, ...]:
    if incident.is_bare_heap:
        return ()
    if incident.failure.outcome is Outcome.RECOVERED:
        return (_nothing(incident.failure.outcome_evidence),)
    advice = [each for rule in _RULES if (each := rule(incident))]
    if incident.platform.memory is Memory.CPU and incident.cause in _TOO_MUCH:
        # This limit was set on purpose, mostly to stand in for a card, so raising it is the last resort.
        advice.sort(key=lambda each: each.kind is AdviceKind.RAISE_LIMIT)
    return tuple(advice)


def _nothing(evidence: OutcomeEvidence) -> Advice:
    why = {
        OutcomeEvidence.SOFT_WARNING: "At worst an op runs a slower algorithm.",
        OutcomeEvidence.EXITED_CLEANLY: "If the job catches the error, check that it skipped no work.",
    }
    usual = "Such a request is typically scratch memory for one of several algorithms that an op tries."
    return Advice(AdviceKind.NOTHING, "Nothing.", None, why.get(evidence, usual))
