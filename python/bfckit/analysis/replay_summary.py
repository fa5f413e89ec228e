"""The figures of a replay, and what it had to assume."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bfckit.analysis.failed_requests import about_failed_requests
from bfckit.analysis.incident import Incident
from bfckit.analysis.mid_run import earlier_peak_bytes, initial_bytes
from bfckit.analysis.moments import Moments
from bfckit.analysis.platform import Origin
from bfckit.analysis.recorded_pool import GRANULE, RecordedPool
from bfckit.analysis.replay_run import ReplayRun
from bfckit.analysis.settings import Settings, is_on_gpu
from bfckit.analysis.totals import find_gaps
from bfckit.model.failure import Failure
from bfckit.model.trace import Trace
from bfckit.sizes import format_size

_TENSORFLOW_ALLOCATORS = r"GPU_|bfc_cpu|mklcpu|(gpu|cuda|xla_gpu)_host"


@dataclass(frozen=True, kw_only=True)
class ReplaySummary:
    """The fields of the message `Replay`."""

    fits: bool
    approximate: bool
    allocator_name: str
    event_count: int
    allocation_count: int
    matched_addresses: int | None
    failure_count: int
    first_failure_event: int | None
    first_failure_bytes: int | None
    peak_bytes: int | None
    pool_bytes: int | None
    initial_bytes: int
    earlier_peak_bytes: int | None
    settings: Settings | None
    recorded_settings: Settings
    assumptions: tuple[str, ...]


def summarize(run: ReplayRun, recorded: RecordedPool | None, given: Settings) -> ReplaySummary:
    """`recorded` and `given` are what the settings came from; `None` if the user brought an allocator."""
    trace, failed_at = run.trace, run.first_failure_event
    replayed = trace.size > 0
    if failed_at is not None and not run.keep_going:
        replayed[max(0, failed_at + 1) :] = False
    met = run.addresses != 0
    failure_event = failed_at if failed_at is not None and failed_at >= 0 else None
    doubts = tuple(trace_doubts(trace, recorded))
    return ReplaySummary(
        fits=run.fits,
        approximate=bool(doubts),
        allocator_name=trace.allocator_name or run.allocator_name,
        event_count=len(trace),
        allocation_count=int(np.count_nonzero(replayed)),
        matched_addresses=None
        if trace.address is None
        else int(np.count_nonzero(met & (run.addresses == trace.address))),
        failure_count=int(np.count_nonzero(replayed & ~met)),
        first_failure_event=failure_event,
        first_failure_bytes=None if failure_event is None else int(trace.size[failure_event]),
        peak_bytes=run.peak_bytes,
        pool_bytes=run.pool_bytes,
        initial_bytes=initial_bytes(trace),
        earlier_peak_bytes=earlier_peak_bytes(trace),
        settings=run.settings,
        recorded_settings=recorded.settings if recorded else Settings(limit_bytes=trace.limit_bytes),
        assumptions=doubts + (tuple(_assumed_settings(run, recorded.settings, given)) if recorded else ()),
    )


def first_incident(run: ReplayRun) -> Incident | None:
    """Return the first failure, if it was of a recorded request and the allocator kept its heap."""
    trace, event, requested = run.trace, run.first_failure_event, run.failed_bytes
    if event is None or event < 0 or requested is None or run.failed_heap is None:
        return None
    occurrences = 1
    if run.keep_going:
        same_size = (trace.size <= requested) & (trace.size > requested - GRANULE)
        occurrences = int(np.count_nonzero(same_size & (run.addresses == 0)))
    failure = Failure.of_heap(
        Moments(trace).name_holders(run.failed_heap, run.addresses, event - 1),
        requested_bytes=requested,
        op_name=None if trace.op_name is None else trace.op_name[event],
        shape=_dimensions(None if trace.shape is None else trace.shape[event]),
        data_type=None if trace.data_type is None else trace.data_type[event],
        occurrences=occurrences,
        allow_growth=run.settings.allow_growth if run.settings else None,
    )
    # Advice names TensorFlow's settings only for TensorFlow's allocators.
    is_tensorflows = re.match(_TENSORFLOW_ALLOCATORS, trace.allocator_name or "")
    failure = replace(failure, allocator_name=trace.allocator_name) if is_tensorflows else failure
    return Incident(failure, Origin.REPLAY if is_tensorflows else Origin.LIBRARY)


def _dimensions(shape: str | None) -> tuple[int, ...] | None:
    if shape is None or not re.fullmatch(r"\[([0-9]{1,18}(,[0-9]{1,18})*)?\]", shape):
        return None
    return tuple(int(length) for length in shape[1:-1].split(",") if length)


def trace_doubts(trace: Trace, recorded: RecordedPool | None) -> Iterator[str]:
    """Yield each reason why the answer is only an estimate."""
    if failed := about_failed_requests(trace):
        yield failed
    if in_use := initial_bytes(trace):
        yield (
            f"The trace starts mid-run with {format_size(in_use)} in use, and does not show where. "
            "The replay packs that into a fresh pool, so addresses differ and the job may need more. "
            "For an exact answer, start the profiler before the first tensor is made."
        )
    elif (
        recorded
        and trace.address is not None
        and trace.limit_bytes
        and recorded.reproduced_events < len(trace)
    ):
        yield (
            f"No settings give the recorded addresses past the first {recorded.reproduced_events:,} events, "
            "so the recorded allocator may place requests differently from this one."
        )
    if gaps := len(find_gaps(trace)):
        yield (
            f"The totals do not add up at {gaps:,} of the events, so some are missing or out of order. "
            "A missing request is left out, and a chunk whose free is missing stays until its address is "
            "taken again, so the job may need more or less."
        )


def _assumed_settings(run: ReplayRun, recorded: Settings, given: Settings) -> Iterator[str]:
    known, used = given.over(recorded), run.settings
    assert used is not None, "inferred settings go to a BFC allocator"
    if known.limit_bytes is None:
        yield "The trace records no limit, so the replay has none."
    if known.allow_growth is None:
        growth = "on" if used.allow_growth else "off"
        yield f"The trace does not show the growth setting. It is taken as {growth}, as usual for the device."
    if known.garbage_collection is None and used.allow_growth and is_on_gpu(run.trace) and not run.fits:
        yield "Garbage collection is taken as off. TensorFlow has it on for a GPU, which can make a run fit."
    is_stated = given.fragmentation_fraction is not None or run.trace.fragmentation_fraction is not None
    if recorded.fragmentation_fraction is not None and not is_stated:
        yield "The fragmentation fraction is the least that gives the recorded addresses; it may be larger."
    as_recorded = used == recorded.over(Settings.usual_for(run.trace))
    if run.fits and not as_recorded:
        yield "The job makes its requests in the recorded order. Real runs vary a little, so leave a margin."
    if not run.fits and as_recorded and run.trace.address is not None:
        yield "The recorded run met these requests at this limit, so the failure is due to what was assumed."
