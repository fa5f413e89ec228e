"""The settings that the user of an allocator can really change, and the lines that change them."""

from collections.abc import Iterator
from itertools import product

from bfckit.analysis.allocator_advice import GROWTH_OFF
from bfckit.analysis.fit.search import MIB
from bfckit.analysis.platform import Memory, Platform, Stack, memory_of
from bfckit.analysis.settings import Settings, is_on_gpu
from bfckit.model.trace import Trace

ONEDNN_ALLOCATOR = "mklcpu"

_GROWTH_ON = {
    Stack.TENSORFLOW_2: "export TF_FORCE_GPU_ALLOW_GROWTH=true",
    Stack.JAX: "export XLA_PYTHON_CLIENT_PREALLOCATE=false",
}


def platform_of(trace: Trace) -> Platform:
    """JAX names its GPU allocators as TensorFlow does, but only TensorFlow labels an op's outputs."""
    is_tensorflow = trace.region_type is not None and "output" in trace.region_type.names
    stack = Stack.TENSORFLOW_2 if is_tensorflow else Stack.OTHER
    memory = memory_of((trace.allocator_name or "").lower())
    if memory is Memory.DEVICE and not is_on_gpu(trace) and not is_tensorflow:
        return Platform(Memory.LIBRARY, stack)
    return Platform(memory, stack)


def choices(platform: Platform, recorded: Settings, floor_bytes: int) -> list[Settings]:
    """Return the recorded settings, then each other choice that can place a request differently."""
    if platform.on_host:
        return [recorded]
    has_all = platform.is_tensorflow or platform.memory is Memory.LIBRARY
    # It splits off tails from about 1 MiB. A threshold of less than a byte would corrupt TensorFlow's heap.
    small_fraction = float(f"{min(MIB / floor_bytes, 0.001):.1g}")
    fractions = [recorded.fragmentation_fraction, *([small_fraction] if has_all else [])]
    # A pool that is taken whole has one region, so there is nothing to collect.
    regimes = [(False, recorded.garbage_collection), (True, False), *([(True, True)] if has_all else [])]
    others = (
        Settings(allow_growth=growth, garbage_collection=collection, fragmentation_fraction=fraction)
        for fraction, (growth, collection) in product(fractions, regimes)
    )
    return list(dict.fromkeys([recorded, *others]))


def lines_to_paste(trace: Trace, wanted: Settings, recorded: Settings) -> tuple[str, ...]:
    """Return what turns the recorded settings into the wanted ones, which have a limit."""
    assert wanted.limit_bytes is not None
    platform, mib = platform_of(trace), wanted.limit_bytes // MIB
    if trace.allocator_name == ONEDNN_ALLOCATOR:
        return (f"export TF_MKL_ALLOC_MAX_BYTES={wanted.limit_bytes}",)
    if platform.memory is Memory.LIBRARY:
        return (
            f'bfckit.BFCAllocator("{mib}MiB", allow_growth={wanted.allow_growth}, '
            f"garbage_collection={wanted.garbage_collection}, "
            f"fragmentation_fraction={wanted.fragmentation_fraction:.3g})",
        )
    if platform.memory is Memory.CPU:
        return (f"export TF_CPU_BFC_MEM_LIMIT_IN_MB={mib}",)
    if not platform.on_device:
        return ()
    return tuple(_device_lines(platform, wanted, recorded, mib))


def _device_lines(platform: Platform, wanted: Settings, recorded: Settings, mib: int) -> Iterator[str]:
    growth = _GROWTH_ON if wanted.allow_growth else GROWTH_OFF
    if not platform.is_tensorflow:
        if wanted.allow_growth != recorded.allow_growth:
            yield f"{growth[Stack.JAX]}  # JAX"
            yield f"{growth[Stack.TENSORFLOW_2]}  # TensorFlow"
        return
    if wanted.allow_growth != recorded.allow_growth:
        yield growth[Stack.TENSORFLOW_2]
    if wanted.allow_growth and wanted.garbage_collection:
        yield "export TF_ENABLE_GPU_GARBAGE_COLLECTION=true"
    if wanted.fragmentation_fraction:
        # The first session makes the allocator, so the limit has to be in the same configuration.
        yield "config = tf.compat.v1.ConfigProto()"
        yield "options = config.gpu_options.experimental"
        yield f"options.internal_fragmentation_fraction = {wanted.fragmentation_fraction:.3g}"
        yield f"options.virtual_devices.add(memory_limit_mb=[{mib}])"
        yield "tf.compat.v1.Session(config=config)"
    else:
        yield 'gpu = tf.config.list_physical_devices("GPU")[0]'
        yield f"limit = tf.config.LogicalDeviceConfiguration(memory_limit={mib})"
        yield "tf.config.set_logical_device_configuration(gpu, [limit])"
