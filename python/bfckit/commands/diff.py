"""`bfckit.diff`."""

import os
from dataclasses import replace
from typing import Literal

from bfckit._core.errors import OptionError
from bfckit.allocators.numpy_blocks import outside_the_pool
from bfckit.analysis.diff import compare
from bfckit.analysis.diff_sides import Candidates, choose_sides
from bfckit.commands.explain import Source, gather
from bfckit.results.diff import DiffResult


@outside_the_pool
def diff(
    before: Source,
    after: Source,
    *,
    allocator_name: str | None = None,
    at: Literal["peak", "end"] = "peak",
) -> DiffResult:
    """Say what grew from one heap or run to another, by size and by op.

    Args:
        before: Anything that `explain` takes: a dump, a log, a profile, a folder, a `Heap`, a `Trace`.
        after: The same; it need not be of the same kind.
        allocator_name: Which allocator to compare. By default, the one that changed most.
        at: Which moment stands for a trace.
    """
    if at not in ("peak", "end"):
        raise OptionError(f'a trace is compared at its "peak" or at its "end", not at {at!r}')
    if before is None or after is None:
        raise OptionError("diff takes two things to compare, and one of them is None")
    if isinstance(before, str) and before == after == "-":
        raise OptionError("only one side of a diff can be standard input")
    old, new, notes = choose_sides(
        _candidates(before, "the first argument"),
        _candidates(after, "the second argument"),
        allocator_name,
        at_end=at == "end",
    )
    return DiffResult(compare(old, new), notes)


def _candidates(source: Source, place: str) -> Candidates:
    incidents, evidence = gather([source])
    is_path = isinstance(source, str | os.PathLike) and os.path.exists(source)
    failures = tuple(incident.failure for incident in incidents)
    return Candidates(str(source) if is_path else place, replace(evidence, failures=failures))
