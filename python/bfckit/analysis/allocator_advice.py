"""Changes to the allocator's settings, and to what else uses the memory."""

from typing import TYPE_CHECKING

from bfckit.analysis.cause import Cause, needed_bytes
from bfckit.analysis.findings import FAR_BELOW, JAX_FRACTION, FindingKind
from bfckit.analysis.platform import Memory, Origin, Stack
from bfckit.analysis.remedy import Advice, AdviceKind
from bfckit.analysis.words import about, figure
from bfckit.model.failure import Failure

if TYPE_CHECKING:
    from bfckit.analysis.incident import Incident

MIB = 1 << 20
RAISED_JAX_FRACTION = 0.95

GROWTH_OFF = {
    Stack.TENSORFLOW_1: "config.gpu_options.allow_growth = False",
    Stack.TENSORFLOW_2: "export TF_FORCE_GPU_ALLOW_GROWTH=false",
    Stack.JAX: "export XLA_PYTHON_CLIENT_PREALLOCATE=true",
}
_LIFT_CAP = {
    Stack.TENSORFLOW_1: "config.gpu_options.per_process_gpu_memory_fraction = 0  # the default",
    Stack.TENSORFLOW_2: "grep -rnE 'memory_limit|gpu_memory_fraction' --include='*.py' .",
    Stack.JAX: "unset XLA_CLIENT_MEM_FRACTION XLA_PYTHON_CLIENT_MEM_FRACTION",
}


def _was_card_free(failure: Failure) -> bool | None:
    card = failure.card
    if card is None or card.free_bytes is None or card.total_bytes is None:
        return None
    return card.free_bytes > (1 + FAR_BELOW) / 2 * card.total_bytes


def _was_refused(incident: "Incident") -> bool:
    if incident.cause is Cause.UNKNOWN:
        return incident.shows(FindingKind.DRIVER_REFUSED) or incident.platform.memory is Memory.SYSTEM
    return incident.cause is Cause.GROWTH_REFUSED


def hide_gpu(incident: "Incident") -> Advice | None:
    if incident.platform != (Memory.DEVICE, Stack.JAX) or not _was_refused(incident):
        return None
    return Advice(
        AdviceKind.HIDE_GPU,
        "If the job imports TensorFlow, even just for data, keep it off the GPU.",
        'tf.config.set_visible_devices([], "GPU")',
        "It takes nearly the whole card.",
    )


def free_memory(incident: "Incident") -> Advice | None:
    platform, was_free = incident.platform, _was_card_free(incident.failure)
    if _was_refused(incident):
        evidence = "The allocator asked for more memory, and was refused."
    elif incident.shows(FindingKind.LIMIT_BELOW_CARD) and not was_free and platform.stack is not Stack.JAX:
        evidence = "The limit is what was free when the job started."
        evidence = evidence if was_free is False else "By default, the limit is what is free at the start."
    else:
        return None
    if platform.on_device:
        action = "Stop whatever else holds the card, such as a notebook or an earlier run."
        return Advice(AdviceKind.FREE_MEMORY, action, "nvidia-smi  # on AMD: rocm-smi --showpids", evidence)
    action = "Free the host's RAM, or lift the cap on the job's (ulimit, container or scheduler)."
    return Advice(AdviceKind.FREE_MEMORY, action, "ulimit -v unlimited; free -h", evidence)


def lift_cap(incident: "Incident") -> Advice | None:
    was_free = _was_card_free(incident.failure)
    if not incident.shows(FindingKind.LIMIT_BELOW_CARD) or was_free is False:
        return None
    return Advice(
        AdviceKind.RAISE_LIMIT,
        "Remove the job's cap on its memory." if was_free else "If the job caps its memory, remove the cap.",
        _LIFT_CAP.get(incident.platform.stack),
        "The card was nearly all free." if was_free else "The card may have far more to give.",
    )


def growth_off(incident: "Incident") -> Advice | None:
    failure, platform = incident.failure, incident.platform
    if incident.shows(FindingKind.REGIONS):
        evidence = "The pool is then one region, in which holes can merge."
    elif incident.cause is Cause.GROWTH_REFUSED and platform.on_device and _grew_in_steps(failure):
        evidence = "The pool is then taken at the start, before anything else can take it."
    else:
        return None
    if platform.memory is Memory.LIBRARY and failure.limit_bytes:
        line: str | None = f"bfckit.BFCAllocator({failure.limit_bytes}, allow_growth=False)"
    elif platform.on_device:
        line = GROWTH_OFF.get(platform.stack)
    else:
        return None  # The host's allocators always grow.
    return Advice(AdviceKind.GROWTH_OFF, "Turn memory growth off.", line, evidence)


def _grew_in_steps(failure: Failure) -> bool:
    if failure.allow_growth is not None:
        return failure.allow_growth
    return min(failure.region_sizes or (), default=MIB << 8) <= 2 * MIB


def collect_garbage(incident: "Incident") -> Advice | None:
    failure, heap = incident.failure, incident.failure.heap
    if incident.platform != (Memory.DEVICE, Stack.TENSORFLOW_2) or not incident.shows(FindingKind.REGIONS):
        return None
    if heap is None or heap.regions is None or failure.garbage_collections:
        return None
    holes = set(zip(heap.address[~heap.in_use].tolist(), heap.size[~heap.in_use].tolist(), strict=True))
    regions = zip(heap.regions.address.tolist(), heap.regions.size.tolist(), strict=True)
    idle = sum(size for address, size in regions if (address, size) in holes)
    if not idle or idle + (failure.limit_bytes or 0) - heap.pool_bytes < (failure.requested_bytes or 0):
        return None
    return Advice(
        AdviceKind.GARBAGE_COLLECTION,
        "Or let the allocator give free regions back.",
        "export TF_ENABLE_GPU_GARBAGE_COLLECTION=true",
        f"They hold {about(idle, False)}, which would make room.",
    )


def less_padding(incident: "Incident") -> Advice | None:
    failure, limit = incident.failure, incident.failure.limit_bytes
    if not incident.shows(FindingKind.PADDING) or not failure.padding_bytes or not limit:
        return None
    if needed_bytes(failure) - failure.padding_bytes > limit:
        return None
    # A threshold of about 1 MiB. One of less than a byte would corrupt TensorFlow's heap.
    fraction = f"{min(MIB / limit, 0.001):.1g}"
    if incident.platform.memory is Memory.LIBRARY:
        action = "Split off unused tails."
        line = f"bfckit.BFCAllocator({limit}, fragmentation_fraction={fraction})"
    elif incident.platform == (Memory.DEVICE, Stack.TENSORFLOW_2) and (failure.era or "2").startswith("2"):
        action = "Split off unused tails, before the GPU is first used (recent TensorFlow only)."
        line = (
            "config = tf.compat.v1.ConfigProto()\n"
            f"config.gpu_options.experimental.internal_fragmentation_fraction = {fraction}\n"
            "tf.compat.v1.Session(config=config)"
        )
    else:
        return None
    evidence = f"That wins back up to {figure(failure, 'padding_bytes')}."
    return Advice(AdviceKind.LESS_PADDING, action, line, evidence)


def raise_jax_fraction(incident: "Incident") -> Advice | None:
    failure = incident.failure
    if not incident.shows(FindingKind.JAX_FRACTION) or incident.shows(
        FindingKind.LEAK, FindingKind.DRIVER_REFUSED
    ):
        return None
    evidence = "This gives a quarter more than the default."
    if failure.limit_bytes is not None:
        raised = round(failure.limit_bytes / JAX_FRACTION * RAISED_JAX_FRACTION)
        if needed_bytes(failure) > raised:
            return None
        evidence = f"From the default, the limit would rise to {about(raised)}."
    # It is older releases that list their peak buffers.
    name = "XLA_PYTHON_CLIENT_MEM_FRACTION" if failure.executable else "XLA_CLIENT_MEM_FRACTION"
    if not failure.executable:
        evidence += " Older JAX calls it XLA_PYTHON_CLIENT_MEM_FRACTION; set only one."
    line = f"export {name}={RAISED_JAX_FRACTION}"
    return Advice(AdviceKind.RAISE_LIMIT, "Give JAX more of the card.", line, evidence)


def raise_host_limit(incident: "Incident") -> Advice | None:
    failure, (memory, stack) = incident.failure, incident.platform
    if failure.limit_bytes is None or _was_refused(incident) or incident.shows(FindingKind.LEAK):
        return None
    # A limit with room for one more region is sure to meet this request. The rest is for those after it.
    enough = (failure.pool_bytes or failure.limit_bytes) + (failure.requested_bytes or 0)
    mib = -(-max(enough, 3 * needed_bytes(failure) // 2) // (64 * MIB)) * 64
    if memory is Memory.LIBRARY:
        line = f'bfckit.BFCAllocator("{mib}MiB")'
    elif memory is Memory.CPU and incident.origin is Origin.REHEARSAL:
        line = f"bfckit run --cpu-limit {mib}MiB -- python train.py"
    elif memory is Memory.CPU:
        line = f"export TF_CPU_BFC_MEM_LIMIT_IN_MB={mib}"
    elif memory is Memory.PINNED and (failure.allocator_name or "").startswith("xla"):
        line = f"export XLA_PJRT_GPU_HOST_MEMORY_LIMIT_GB={-(-mib // 1024)}"
    elif memory is Memory.PINNED and stack is not Stack.JAX:
        api = "CUDA" if (failure.allocator_name or "").startswith("cuda") else "GPU"
        line = f"export TF_{api}_HOST_MEM_LIMIT_IN_MB={mib}"
    else:
        return None
    action = "Raise the limit, if the machine has the RAM." if memory is Memory.PINNED else "Raise the limit."
    evidence = "This is enough for the request; later ones may need more."
    return Advice(AdviceKind.RAISE_LIMIT, action, line, evidence)


def cuda_malloc_async(incident: "Incident") -> Advice | None:
    if incident.platform != (Memory.DEVICE, Stack.TENSORFLOW_2) or incident.cause is not Cause.FRAGMENTATION:
        return None
    if incident.shows(FindingKind.REGIONS) or not (incident.failure.era or "").startswith("2"):
        return None
    return Advice(
        AdviceKind.CUDA_MALLOC_ASYNC,
        "On an NVIDIA card, try CUDA's own allocator.",
        "export TF_GPU_ALLOCATOR=cuda_malloc_async",
        "Fragmentation is the cause that it is meant for, but it is no sure cure.",
    )
