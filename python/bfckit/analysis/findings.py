"""The patterns that an expert looks for beyond the cause. docs/explain.md states each threshold."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from bfckit.analysis.cause import Cause, is_over_limit, needed_bytes
from bfckit.analysis.platform import GIB, Memory, Origin, Stack, least_card_bytes
from bfckit.analysis.words import about, counted, figure, percent
from bfckit.model.failure import Failure
from bfckit.sizes import format_size

if TYPE_CHECKING:
    from bfckit.analysis.incident import Incident

JAX_FRACTION = 0.75
FAR_BELOW = 0.6
MANY_ROWS = 5000
MANY_CHUNKS = 100

_MAKES_WEIGHTS = r"Initializer|Truncated|RandomUniform|/(Adam|RMSProp|Momentum)(_\d+)?(/|$)"
_SHORT_OF_MEMORY = (Cause.REQUEST_EXCEEDS_LIMIT, Cause.POOL_FULL, Cause.UNKNOWN)


class FindingKind(Enum):
    WHOLE_DATASET = auto()
    LEAK = auto()
    LIMIT_BELOW_CARD = auto()
    JAX_FRACTION = auto()
    HOST_ALLOCATOR = auto()
    REGIONS = auto()
    PADDING = auto()
    SOFT_FAILURE = auto()
    DRIVER_REFUSED = auto()
    WEIGHTS = auto()


class Finding(NamedTuple):
    kind: FindingKind
    text: str


def find_patterns(incident: "Incident") -> tuple[Finding, ...]:
    rules = {FindingKind.SOFT_FAILURE: _soft_failure} if incident.failure.is_soft else _RULES
    return tuple(Finding(kind, text) for kind, rule in rules.items() if (text := rule(incident)))


def copies_an_array(failure: Failure) -> bool:
    """Whether the request was for a host array on its way into a tensor."""
    quote = failure.outcome_quote.text if failure.outcome_quote else ""
    return "_EagerConst" in f"{failure.op_name} {quote}"


def _soft_failure(incident: "Incident") -> str:
    return (
        "The request was for scratch memory, as when a convolution tries its fastest algorithm. "
        "The allocator says that this is not a failure: the op goes on with less."
    )


def _whole_dataset(incident: "Incident") -> str | None:
    failure = incident.failure
    if incident.cause not in _SHORT_OF_MEMORY or _weights(incident) or not incident.platform.is_tensorflow:
        return None
    request, limit = failure.requested_bytes, failure.limit_bytes
    is_large = request is None or request >= (GIB // 4 if limit is None else limit // 10)
    if is_large and copies_an_array(failure):
        return (
            "An array was being copied whole into one tensor (_EagerConst). That is usually a dataset "
            "passed to fit, predict or from_tensor_slices."
        )
    shape = failure.shape or ()
    # Batches, layers and batch x sequence come in round binary numbers. Datasets seldom do.
    has_many_rows = len(shape) > 1 and shape[0] >= MANY_ROWS and shape[0] % 256 != 0
    has_many_rows = has_many_rows and shape[0] != shape[1]  # A square is more likely a slip in broadcasting.
    if has_many_rows and (is_large or len(shape) > 2) and failure.op_name not in ("Fill", "ZerosLike"):
        return f"The tensor has {shape[0]:,} rows, which looks like a whole dataset rather than a batch."
    huge = [holder.size_bytes for holder in incident.holders if limit and 3 * holder.size_bytes > limit]
    if huge and request and min(huge) > 10 * request and incident.cause is Cause.POOL_FULL:
        return (
            f"{percent(sum(huge), limit or 0)} of the limit is in {counted(len(huge), 'chunk')}, many times "
            "the size of the request. That may be a whole dataset held as a tensor."
        )
    return None


def _weights(incident: "Incident") -> str | None:
    failure = incident.failure
    if incident.cause not in _SHORT_OF_MEMORY or not re.search(_MAKES_WEIGHTS, failure.op_name or ""):
        return None
    # Dropout draws random numbers too, one for each activation.
    if "dropout" in (failure.op_name or "").lower() or len(failure.shape or ()) != 2:
        return None
    return f"The op and the shape {incident.tensor} suggest weights or optimizer state, not a batch."


def _leak(incident: "Incident") -> str | None:
    failure = incident.failure
    if not incident.repeated_sizes or not failure.in_use_bytes:
        return None
    if incident.cause not in (Cause.POOL_FULL, Cause.PADDING, Cause.UNKNOWN):
        return None
    size, count, total = incident.repeated_sizes[0]
    is_one_more = size == failure.requested_bytes
    are_many = count >= MANY_CHUNKS and 2 * total > failure.in_use_bytes
    are_all = is_one_more and count >= 4 and total >= 0.99 * failure.in_use_bytes
    if not (are_many or are_all):
        return None
    return (
        f"{count:,} chunks of {format_size(size)} hold {percent(total, failure.in_use_bytes)} of what is "
        f"in use{', and the request is for one more' if is_one_more else ''}. "
        "If the job ran for some steps first, that suggests a leak."
    )


def _limit_below_card(incident: "Incident") -> str | None:
    failure, card = incident.failure, incident.failure.card
    if not incident.platform.on_device or failure.limit_bytes is None or incident.origin is Origin.REPLAY:
        return None
    limit = f"The limit is only {figure(failure, 'limit_bytes')}"
    total = None if card is None else card.total_bytes or least_card_bytes(card)
    if card is None or total is None:
        is_tiny = failure.limit_bytes < GIB and (failure.allocator_name or "").startswith("GPU_")
        return f"{limit}, which is far less than most cards have." if is_tiny else None
    if failure.limit_bytes >= FAR_BELOW * total:
        return None
    size = about(total) if card.total_bytes else f"at least {total // GIB} GiB"
    text = f"{limit}, but the {card.name or 'card'} has {size}"
    if card.free_bytes is None:
        return f"{text}."
    return f"{text}, of which {about(card.free_bytes)} was free when the job started."


def _jax_fraction(incident: "Incident") -> str | None:
    failure, limit = incident.failure, incident.failure.limit_bytes
    if incident.platform != (Memory.DEVICE, Stack.JAX) or incident.cause is Cause.GROWTH_REFUSED:
        return None
    if limit is None:
        return "Unless it is told otherwise, JAX takes only 75% of the card."
    if total := failure.card.total_bytes if failure.card else None:
        is_default = abs(limit / total - JAX_FRACTION) < 0.03
        return f"The limit is {percent(limit, total)} of the card: JAX's default." if is_default else None
    return (
        "Unless it is told otherwise, JAX takes only 75% of the card. "
        f"If yours has {about(round(limit / JAX_FRACTION))}, that is where the limit comes from."
    )


def _host_allocator(incident: "Incident") -> str | None:
    failure = incident.failure
    if not incident.platform.on_host or incident.origin in (Origin.REHEARSAL, Origin.REPLAY):
        return None
    if incident.is_bare_heap:
        return None
    if incident.platform.memory is Memory.PINNED:
        is_default = failure.limit_bytes in (64 * GIB, 128 * GIB)
        default = " Its limit is a fixed default, whatever the machine has." if is_default else ""
        return f"{failure.allocator_name} is pinned host memory for copies, not the GPU's memory.{default}"
    return f"{failure.allocator_name} is the host's RAM, not a GPU's memory."


def _driver_refused(incident: "Incident") -> str | None:
    refusals = incident.failure.refusals
    if refusals is None or refusals.on_host != incident.platform.on_host:
        return None
    if refusals.count == 1:
        return f"The driver refused a region of {format_size(refusals.largest_bytes)}, within the limit."
    return (
        f"The driver refused {refusals.count:,} regions within the limit, "
        f"the smallest of {format_size(refusals.smallest_bytes)}."
    )


def _regions(incident: "Incident") -> str | None:
    failure, sizes = incident.failure, incident.failure.region_sizes or ()
    # Without growth, a pool has several regions only if the driver refused the first.
    has_grown = failure.allow_growth or (failure.allow_growth is None and not failure.refusals)
    if len(sizes) < 2 or not has_grown or failure.requested_bytes is None:
        return None
    if incident.cause is Cause.GROWTH_REFUSED or is_over_limit(failure):
        return None
    return (
        f"Growth cut the pool into {len(sizes):,} regions, the largest of {format_size(max(sizes))}. "
        "Holes in different regions never merge."
    )


def _padding(incident: "Incident") -> str | None:
    failure, padding = incident.failure, incident.failure.padding_bytes
    if padding is None:
        cells = (failure.bar or "").count("x")
        return f"The log's bar shows roughly {cells}% of the pool as padding (x)." if cells >= 10 else None
    in_use = failure.in_use_bytes or 0
    would_fit = is_over_limit(failure) and needed_bytes(failure) - padding <= (failure.limit_bytes or 0)
    matters = 4 * padding > in_use and incident.cause not in (
        Cause.REQUEST_EXCEEDS_LIMIT,
        Cause.GROWTH_REFUSED,
    )
    if not (incident.cause is Cause.PADDING or matters or (would_fit and 20 * padding > in_use)):
        return None
    return (
        f"Padding is {percent(padding, in_use)} of what is in use ({figure(failure, 'padding_bytes')}): "
        "a hole of less than twice the request is usually handed out whole."
    )


_RULES: dict[FindingKind, Callable[["Incident"], str | None]] = {
    FindingKind.WHOLE_DATASET: _whole_dataset,
    FindingKind.WEIGHTS: _weights,
    FindingKind.LEAK: _leak,
    FindingKind.LIMIT_BELOW_CARD: _limit_below_card,
    FindingKind.JAX_FRACTION: _jax_fraction,
    FindingKind.DRIVER_REFUSED: _driver_refused,
    FindingKind.REGIONS: _regions,
    FindingKind.PADDING: _padding,
    FindingKind.HOST_ALLOCATOR: _host_allocator,
}
