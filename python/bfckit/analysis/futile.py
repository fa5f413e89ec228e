"""The popular remedies that would not help."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bfckit.analysis.cause import Cause, needed_bytes
from bfckit.analysis.findings import FindingKind
from bfckit.analysis.platform import Memory, Stack
from bfckit.analysis.program_advice import batch_is_beside_the_point
from bfckit.analysis.remedy import Advice, AdviceKind
from bfckit.model.failure import Outcome

if TYPE_CHECKING:
    from bfckit.analysis.incident import Incident


def futile_remedies(incident: "Incident") -> tuple[Advice, ...]:
    if incident.is_bare_heap or incident.platform.memory is Memory.LIBRARY:
        return ()
    if incident.failure.outcome is Outcome.RECOVERED:
        return ()
    return tuple(Advice(kind, action, None, why) for kind, action, why in _futile(incident))


def _futile(incident: "Incident") -> Iterator[tuple[AdviceKind, str, str]]:
    platform = incident.platform
    if why := batch_is_beside_the_point(incident):
        yield AdviceKind.SMALLER_BATCH, "a smaller batch", why
    if platform.on_device and platform.stack is not Stack.OTHER:
        growth = "turning preallocation off" if platform.stack is Stack.JAX else "turning memory growth on"
        why = "it adds no memory, and cuts the pool into regions"
        if incident.shows(FindingKind.REGIONS):
            why = "it is on, and made the regions"
        yield AdviceKind.GROWTH_ON, growth, why
    # The logs of these releases suggest it whatever the cause.
    suggests_async = platform.stack is Stack.TENSORFLOW_2 and (incident.failure.era or "2").startswith("2")
    if suggests_async and (why := _why_not_async(incident)):
        yield AdviceKind.CUDA_MALLOC_ASYNC, "cuda_malloc_async", why


def _why_not_async(incident: "Incident") -> str | None:
    failure = incident.failure
    if incident.platform.on_host:
        return "it serves only a GPU"
    if incident.cause is Cause.GROWTH_REFUSED:
        return "it asks the same driver"
    if incident.cause is Cause.REQUEST_EXCEEDS_LIMIT:
        return "this is not fragmentation"
    if incident.cause is Cause.POOL_FULL and failure.padding_bytes is not None:
        wants_more = needed_bytes(failure) - failure.padding_bytes > (failure.limit_bytes or 0)
        return "this is not fragmentation" if wants_more else None
    return None
