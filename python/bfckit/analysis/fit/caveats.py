"""Where an answer rests on something that no real run has confirmed."""

from collections.abc import Iterator, Mapping

from bfckit.analysis.fit.batch import BatchSearch
from bfckit.analysis.fit.choices import ONEDNN_ALLOCATOR, platform_of
from bfckit.analysis.fit.limits import LimitSearch
from bfckit.analysis.leaks import find_leaks
from bfckit.analysis.mid_run import initial_bytes
from bfckit.analysis.moments import Moments
from bfckit.analysis.platform import Memory
from bfckit.analysis.replay_summary import trace_doubts
from bfckit.analysis.settings import Settings
from bfckit.analysis.steps import find_steps
from bfckit.model.trace import Trace
from bfckit.sizes import format_size

FARTHEST_VALIDATED = 4
MOST_SCALING_ERROR = 0.15
NEAR_THE_LIMIT = 0.9


def about_growth(trace: Trace) -> str | None:
    """Return why no limit is safe for long, if the job leaks."""
    moments = Moments(trace)
    if not (leaks := find_leaks(moments, find_steps(moments))):
        return None
    rate = format_size(sum(leak.bytes_per_step for leak in leaks))
    where = f", most of all in {leaks[0].op_name}" if leaks[0].op_name else ""
    return (
        f"Memory grows by {rate} a step{where}, which suggests a leak. If so, a longer run outgrows "
        'any limit. "bfckit explain" shows what is kept.'
    )


def about_trace(trace: Trace, search: LimitSearch) -> Iterator[str]:
    yield from trace_doubts(trace, search.recorded)
    if initial_bytes(trace):
        yield "Limits from a profile that starts mid-run have not been validated on real reruns."
    if (earlier := search.unplayed_peak_bytes) > (search.peak_bytes or 0):
        yield (
            f"The job had {format_size(earlier)} in use before the trace began, more than at any time in it. "
            "That cannot be replayed: it is given the same share of room as the trace's own peak."
        )


def about_settings(trace: Trace, known: Settings, safe_limit_bytes: int) -> Iterator[str]:
    platform = platform_of(trace)
    if known.limit_bytes and safe_limit_bytes > NEAR_THE_LIMIT * known.limit_bytes:
        yield (
            f"The recorded run came near its limit of {format_size(known.limit_bytes)}. If it ran out, "
            "the profile lacks the rest of the step and the job needs more: record a smaller batch."
        )
    if platform.memory is Memory.CPU:
        return
    if trace.allocator_name == ONEDNN_ALLOCATOR:
        yield (
            "This is oneDNN's pool, on which the method has not been validated. Tensors under 256 KiB are "
            "outside it. To record them all, set TF_CPU_ALLOCATOR_USE_BFC=true."
        )
        return
    yield "The method has been validated only on TensorFlow's allocator for the CPU."
    if platform.on_device:
        yield (
            "On a GPU, convolutions choose their scratch memory by what is free, so the requests themselves "
            "can change with the limit. The driver and its libraries also need room outside the limit. "
            "The lines to paste have not been run on a GPU."
        )
    if known.allow_growth is None:
        yield "The trace does not show the growth setting. It is taken to be the usual one for the device."
    if known.fragmentation_fraction is not None and trace.fragmentation_fraction is None:
        yield "The recorded fragmentation fraction is taken as the least that gives the recorded addresses."


def about_batches(traces: Mapping[int, Trace], search: BatchSearch, largest_batch: int) -> Iterator[str]:
    *others, last = sorted(traces)
    for batch in others:
        if initial_bytes(traces[batch]):
            yield f"The profile of batch {batch:,} starts mid-run, which has not been validated."
        floor, scaled = search.floors[batch], search.scaled_floors[batch]
        if abs(scaled - floor) > MOST_SCALING_ERROR * floor:
            yield (
                f"Scaled to batch {batch:,}, the profile of batch {last:,} has a floor of "
                f"{format_size(scaled)}, where the recorded one has {format_size(floor)}. "
                "The jobs may differ in more than the batch."
            )
    if largest_batch > FARTHEST_VALIDATED * last:
        yield (
            f"Batch {largest_batch:,} is more than {FARTHEST_VALIDATED} times the largest recorded one, "
            "which has not been validated. For a surer answer, add a profile of a batch nearer to it."
        )
    if 0 < largest_batch < others[0]:
        yield (
            f"Batch {largest_batch:,} is below the smallest recorded one, which has not been validated. "
            "For a surer answer, add a profile of a batch nearer to it."
        )
