"""`bfckit.explain`."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from bfckit._core.errors import OptionError
from bfckit.allocators.numpy_blocks import outside_the_pool
from bfckit.analysis.answer import conclude
from bfckit.analysis.incident import Incident
from bfckit.analysis.platform import Origin
from bfckit.model.evidence import Evidence, Profile
from bfckit.model.failure import Failure, OutcomeEvidence
from bfckit.results.explanation import Explanation

if TYPE_CHECKING:
    from bfckit.model.heap import Heap
    from bfckit.model.trace import Trace
    from bfckit.readers import Source as Readable

Source: TypeAlias = "Readable | BaseException | Heap | Trace"
Progress: TypeAlias = Callable[[int, int | None], None]

_LIKE_A_LOG = (
    r"(?i)[\r\n]|out of memory|oom when|exhausted|to alloc|dst tensor|memoryerror|kill(ed)? process|oom.kill"
)


@outside_the_pool
def explain(
    *sources: "Source | list[Source] | tuple[Source, ...]", progress: Progress | None = None
) -> Explanation:
    """Say whether a job ran out of memory, why, what holds the memory, and what to change.

    Args:
        sources: One by one or in a list: paths of logs, dumps, profiles, notebooks or folders; `-` for
            standard input; a log's text or bytes; a caught exception; a `Heap` or a `Trace`; a `MemoryDump`,
            an `XSpace` or a `RunMetadata`.
        progress: Called now and then with the bytes read so far, and their total if that is known.
    """
    flat = [each for source in sources for each in (source if isinstance(source, list | tuple) else [source])]
    if not flat or any(source is None for source in flat):
        raise OptionError(
            "there is nothing to explain: give a log, a dump, a profile, an exception or a Heap"
        )
    return Explanation(conclude(*gather(flat, progress)))


def explain_paths(paths: list[str], progress: Progress | None = None) -> Explanation:
    """Like `explain`, but a string is always a path."""
    return Explanation(conclude(*_read(paths, progress, Origin.FILES)))


def gather(sources: list[Source], progress: Progress | None = None) -> tuple[list[Incident], Evidence]:
    """Return the incidents in all the sources, and the evidence with every trace among its profiles."""
    incidents: list[Incident] = []
    own_traces, readable = [], []
    for source in sources:
        if incident := _own_incident(source):
            incidents.append(incident)
        elif trace := _instance(source, "trace", "Trace"):
            own_traces.append(Profile(None, tuple(trace)))
        else:
            readable.append(_as_readable(source))
    origin = Origin.EXCEPTION if all(isinstance(each, BaseException) for each in sources) else Origin.FILES
    found, evidence = _read(readable, progress, origin)
    return incidents + found, replace(evidence, profiles=(*own_traces, *evidence.profiles))


def _read(readable: list[Any], progress: Progress | None, origin: Origin) -> tuple[list[Incident], Evidence]:
    if not readable:
        return [], Evidence()
    from bfckit.readers import read_evidence

    evidence = read_evidence(*readable, progress=progress)
    return [Incident(failure, origin) for failure in evidence.failures], evidence


def _as_readable(source: Source) -> object:
    from bfckit.readers import Text

    if isinstance(source, BaseException):
        import traceback

        return Text("".join(traceback.format_exception(source)))
    if isinstance(source, str) and re.search(_LIKE_A_LOG, source) and not os.path.exists(source):
        return Text(source)
    return source


def _instance(source: object, module_name: str, class_name: str) -> list[Any]:
    """Return `[source]` if it is of this class of the model, without loading that, which means NumPy."""
    module = sys.modules.get(f"bfckit.model.{module_name}")
    return [source] if module is not None and isinstance(source, getattr(module, class_name)) else []


def _own_incident(source: Source) -> Incident | None:
    """Return the incident of a `Heap` or of bfckit's own error, which need no reader."""
    if heap := _instance(source, "heap", "Heap"):
        return Incident(Failure.of_heap(*heap))
    if not isinstance(source, BaseException):
        return None
    from bfckit.errors import OutOfMemoryError

    error = next((each for each in _chain(source) if isinstance(each, OutOfMemoryError)), None)
    if error is None:
        return None
    names = (
        "allocator_name",
        "requested_bytes",
        "limit_bytes",
        "pool_bytes",
        "in_use_bytes",
        "largest_free_bytes",
    )
    known = {name: getattr(error, name) for name in names}
    known |= {"outcome_evidence": OutcomeEvidence.EXCEPTION, "occurrences": 1}
    return Incident(
        Failure(**known) if error.heap is None else Failure.of_heap(error.heap, **known), Origin.LIBRARY
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
