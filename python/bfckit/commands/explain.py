"""`bfckit.explain`."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from bfckit._core.errors import OptionError
from bfckit.analysis.answer import conclude
from bfckit.analysis.incident import Incident
from bfckit.analysis.platform import Origin
from bfckit.model.evidence import Evidence
from bfckit.model.failure import Failure, OutcomeEvidence
from bfckit.results.explanation import Explanation

if TYPE_CHECKING:
    from bfckit._generated.memory_v1 import MemoryDump
    from bfckit.model.heap import Heap

Source: TypeAlias = "str | os.PathLike[str] | bytes | BaseException | Heap | MemoryDump"
Progress: TypeAlias = Callable[[int, int | None], None]

_LIKE_A_LOG = (
    r"(?i)[\r\n]|out of memory|oom when|exhausted|to alloc|dst tensor|memoryerror|kill(ed)? process|oom.kill"
)


def explain(
    *sources: "Source | list[Source] | tuple[Source, ...]", progress: Progress | None = None
) -> Explanation:
    """Say whether a job ran out of memory, why, what holds the memory, and what to change.

    Args:
        sources: One by one or in a list: paths of logs, dumps, notebooks or folders; `-` for standard input;
            a log's text or bytes; a caught exception; a `Heap` or a `MemoryDump`.
        progress: Called now and then with the bytes read so far, and their total if that is known.
    """
    flat = [each for source in sources for each in (source if isinstance(source, list | tuple) else [source])]
    if not flat or any(source is None for source in flat):
        raise OptionError("there is nothing to explain: give a log, a dump, an exception or a Heap")
    incidents: list[Incident] = []
    readable = []
    for source in flat:
        if incident := _own_incident(source):
            incidents.append(incident)
        else:
            readable.append(_as_readable(source))
    origin = Origin.EXCEPTION if all(isinstance(source, BaseException) for source in flat) else Origin.FILES
    return _explain(readable, progress, incidents, origin)


def explain_paths(paths: list[str], progress: Progress | None = None) -> Explanation:
    """Like `explain`, but a string is always a path."""
    return _explain(paths, progress, [], Origin.FILES)


def _explain(
    readable: list[Any], progress: Progress | None, known: list[Incident], origin: Origin
) -> Explanation:
    evidence = Evidence()
    if readable:
        from bfckit.readers import read_evidence

        evidence = read_evidence(*readable, progress=progress)
    return Explanation(conclude([*known, *(Incident(each, origin) for each in evidence.failures)], evidence))


def _as_readable(source: Source) -> object:
    from bfckit.readers import Text

    if isinstance(source, BaseException):
        import traceback

        return Text("".join(traceback.format_exception(source)))
    if isinstance(source, str) and re.search(_LIKE_A_LOG, source) and not os.path.exists(source):
        return Text(source)
    return source


def _own_incident(source: Source) -> Incident | None:
    """Return the incident of a `Heap` or of bfckit's own error, which need no reader."""
    # No object can be a heap before its module is loaded, and loading it means NumPy.
    heaps = sys.modules.get("bfckit.model.heap")
    if heaps is not None and isinstance(source, heaps.Heap):
        return Incident(Failure.of_heap(source))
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
