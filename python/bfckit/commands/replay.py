"""`bfckit.replay`."""

import os
from typing import SupportsIndex

from bfckit._core.allocator import Allocator
from bfckit._core.errors import OptionError
from bfckit.allocators.numpy_blocks import outside_the_pool
from bfckit.analysis.recorded_pool import infer_pool
from bfckit.analysis.replay_run import run_trace
from bfckit.analysis.settings import Settings
from bfckit.model.trace import Trace
from bfckit.results.replay import ReplayResult
from bfckit.sizes import parse_size


@outside_the_pool
def replay(
    source: Trace | str | os.PathLike[str],
    allocator: Allocator | None = None,
    *,
    allocator_name: str | None = None,
    limit: SupportsIndex | str | None = None,
    allow_growth: bool | None = None,
    garbage_collection: bool | None = None,
    fragmentation_fraction: float | None = None,
    enable_spatial_partitioning: bool = False,
    keep_going: bool = False,
) -> ReplayResult:
    """Run the requests of a trace again, and say whether they fit.

    Args:
        source: A trace, or the path of a profile.
        allocator: The allocator to run them on; it keeps what is live at the end. By default, a simulated
            one with the recorded settings and regions.
        allocator_name: Whose events to take, if the profile has several allocators.
        limit: A limit in place of the recorded one, in bytes or as a text such as `"12GiB"`.
        allow_growth: In place of the recorded setting.
        garbage_collection: In place of the recorded setting.
        fragmentation_fraction: In place of the recorded setting.
        enable_spatial_partitioning: Serve one fixed region from both ends. It turns growth off.
        keep_going: Carry on past failed requests, where the default is to stop at the first.
    """
    given = Settings(
        limit_bytes=None if limit is None else parse_size(limit),
        allow_growth=False if enable_spatial_partitioning and allow_growth is None else allow_growth,
        garbage_collection=garbage_collection,
        fragmentation_fraction=fragmentation_fraction,
        enable_spatial_partitioning=enable_spatial_partitioning or None,
    )
    if allocator is not None and given != Settings():
        raise OptionError("give either an allocator or options for one; an allocator has its own settings")
    if allocator is not None and not isinstance(allocator, Allocator):
        raise OptionError(f"the second argument is an allocator, not {allocator!r}; for a limit, use limit=")
    trace = load_trace(source, allocator_name)
    if allocator is not None:
        return ReplayResult(run_trace(trace, allocator, keep_going), None, given)

    recorded = infer_pool(trace)
    settings = given.over(recorded.settings).over(Settings.usual_for(trace))
    run = run_trace(
        trace, settings.new_allocator(trace.allocator_name, recorded.memory_for(settings)), keep_going
    )
    recorded.move_back(run.addresses)
    return ReplayResult(run, recorded, given)


def load_trace(source: Trace | str | os.PathLike[str], allocator_name: str | None) -> Trace:
    if not isinstance(source, Trace):
        from bfckit.readers import read_trace

        return read_trace(source, allocator_name)
    if allocator_name not in (None, source.allocator_name):
        raise OptionError(f"the trace is of the allocator {source.allocator_name!r}, not {allocator_name!r}")
    return source
