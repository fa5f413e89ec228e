"""`bfckit.fit`."""

import operator
import os
from collections.abc import Mapping
from typing import SupportsIndex, TypeAlias

from bfckit._core.errors import InputError, OptionError
from bfckit.allocators.numpy_blocks import outside_the_pool
from bfckit.analysis.fit.batch import MOST_BATCH
from bfckit.analysis.fit.summary import Progress, summarize
from bfckit.commands.replay import load_trace
from bfckit.model.trace import Trace
from bfckit.results.fit import FitResult
from bfckit.sizes import parse_size

Source: TypeAlias = Trace | str | os.PathLike[str]


@outside_the_pool
def fit(
    source: Source | Mapping[int, Source],
    *,
    limit: SupportsIndex | str | None = None,
    allocator_name: str | None = None,
    progress: Progress | None = None,
) -> FitResult:
    """Find the memory that a job needs or, from profiles at several batches, the largest batch that fits.

    Args:
        source: A trace or the path of a profile; or several by batch, as in `{32: "a/", 64: "b/"}`.
        limit: The limit to fit in, in bytes or as a text such as `"16GiB"`. For batches, the default is the
            recorded one.
        allocator_name: Whose events to take, if a profile has several allocators.
        progress: Called now and then with the part of the search that is done, and the whole.
    """
    limit_bytes = None if limit is None else parse_size(limit)
    if not isinstance(source, Mapping):
        if isinstance(source, list | tuple):
            raise OptionError('give several profiles by batch, as in {32: "a/", 64: "b/"}')
        trace = load_trace(source, allocator_name)
        return FitResult(summarize(trace, {}, limit_bytes, progress), (trace,))

    paths = {_batch(batch): path for batch, path in source.items()}
    if len(paths) < 2:
        raise OptionError("the largest batch takes profiles at two or more batches")
    traces = {batch: load_trace(paths[batch], allocator_name) for batch in sorted(paths)}
    if len(names := {repr(trace.allocator_name) for trace in traces.values()}) > 1:
        raise InputError(f"the profiles are of different allocators: {', '.join(sorted(names))}")
    trace = traces[max(traces)]
    limit_bytes = trace.limit_bytes if limit_bytes is None else limit_bytes
    if limit_bytes is None:
        raise OptionError("the profiles record no limit; give the one that the batch must fit in")
    return FitResult(summarize(trace, traces, limit_bytes, progress), tuple(traces.values()))


def _batch(batch: object) -> int:
    if not isinstance(batch, SupportsIndex) or isinstance(batch, bool):
        raise OptionError(f"a batch is a whole number, not {batch!r}")
    if not 1 <= operator.index(batch) <= MOST_BATCH:
        raise OptionError(f"a batch must be from 1 to {MOST_BATCH:,}, not {batch}")
    return operator.index(batch)
