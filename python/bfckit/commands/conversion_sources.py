"""What `convert` is given, as the message or the model that the output needs."""

import os
from typing import TYPE_CHECKING, Any

from bfckit._core.errors import InputError, OptionError
from bfckit.model.heap import Heap
from bfckit.model.trace import Trace
from bfckit.readers import read_model
from bfckit.readers.kinds import Kind, identify
from bfckit.readers.source import Builder, Input, Source, open_input
from bfckit.sizes import format_size

if TYPE_CHECKING:
    from bfckit.model.failure import Failure

_MOST_LISTED = 8


def load(source: Source, *, message: str | None, incident: int | None, as_model: bool) -> Any:
    """Return a message, or else a `Heap` or a list of traces. A log always gives a heap."""
    if isinstance(source, Builder):
        source = source.build()
    if not isinstance(source, str | os.PathLike | bytes | bytearray | memoryview):
        message = type(source).__name__
    with open_input(source, may_be_empty=message is not None) as file:
        kind = file.declared_kind or identify(file.head)
        found = _scanned(file, kind) if as_model and message is None else None
        if found is None:
            found = _parsed(file, kind, message)
        if found is None:
            return _heap_in_log(file, incident)
        if incident is not None:
            raise OptionError("--incident chooses from a log, and the input is not one")
    if not as_model or isinstance(found, Heap | list):
        return found
    if type(found).__name__ not in ("MemoryDump", "XSpace", "RunMetadata"):
        raise OptionError(
            f"a {type(found).__name__} holds no heap or trace; it has binary, text and JSON forms"
        )
    return read_model(found)


def choose_traces(traces: list[Trace], allocator_name: str) -> list[Trace]:
    if chosen := [trace for trace in traces if trace.allocator_name == allocator_name]:
        return chosen
    names = ", ".join(repr(trace.allocator_name) for trace in traces)
    raise OptionError(f"there is no allocator named {allocator_name!r}; choose one of {names}")


def _scanned(file: Input, kind: Kind) -> Heap | list[Trace] | None:
    """The scanners are far faster than the protobuf runtime."""
    from bfckit.readers.dump import heap_in
    from bfckit.readers.profile import traces_in

    if kind is Kind.DUMP:
        return heap_in(file)
    return traces_in(file, kind) if kind in (Kind.PROFILE, Kind.RUN_METADATA) else None


def _parsed(file: Input, kind: Kind, name: str | None) -> Any:
    from bfckit.readers.messages import NAME_IT, message_in

    found = message_in(file, name)
    # Any bytes may parse, and a dump that is cut between two fields always does. Its stats come last.
    if name is None and kind is Kind.DUMP and not found.has_stats():
        raise InputError(f"is a dump that is cut short before its stats; to convert it as it is, {NAME_IT}")
    return found


def _heap_in_log(file: Input, incident: int | None) -> Heap:
    from bfckit.readers.evidence import read_log
    from bfckit.readers.messages import NAME_IT

    failures = read_log(file, None).failures
    if not failures:
        raise InputError(
            "has no memory failure, and does not start as a dump, a profile or a report does in text format "
            f"or JSON; take away any text around it, or {NAME_IT}"
        )
    heaps = {number: failure.heap for number, failure in enumerate(failures, 1) if failure.heap is not None}
    if not heaps:
        raise InputError("is a log with no whole list of chunks; run the job with TF_CPP_MIN_LOG_LEVEL=0")
    if incident is None and len(heaps) == 1:
        (incident,) = heaps
    if incident in heaps:
        return heaps[incident]
    listed = "; ".join(_describe(number, failures[number - 1]) for number in list(heaps)[-_MOST_LISTED:])
    earlier = f"; and {len(heaps) - _MOST_LISTED:,} earlier" if len(heaps) > _MOST_LISTED else ""
    problem = f"has {len(heaps):,} heaps" if incident is None else f"has no heap for incident {incident}"
    raise InputError(f"{problem}; choose with --incident: {listed}{earlier}")


def _describe(number: int, failure: "Failure") -> str:
    request = "a request" if failure.requested_bytes is None else format_size(failure.requested_bytes)
    allocator = failure.allocator_name or "an allocator"
    return f"{number} is {request} on {allocator} ({failure.outcome.name.lower()})"
