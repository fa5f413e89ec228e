"""From files to the model. A file is known by its content, never by its name."""

from typing import TYPE_CHECKING

from bfckit._core.errors import InputError
from bfckit.readers.folder import find_profiles, profile_at
from bfckit.readers.kinds import Kind, kind_of
from bfckit.readers.source import Input, Source, open_input

if TYPE_CHECKING:
    from bfckit.model.heap import Heap
    from bfckit.model.trace import Trace
    from bfckit.readers.evidence import LogReader, Text, read_evidence

__all__ = [
    "LogReader",
    "Source",
    "Text",
    "find_profiles",
    "read_evidence",
    "read_heap",
    "read_model",
    "read_trace",
    "read_traces",
]


def __getattr__(name: str) -> object:
    """The names that read logs are imported on first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bfckit.readers import evidence

    return getattr(evidence, name)


def read_heap(source: Source) -> "Heap":
    """Return the heap in a dump, or the first whole one in a log: a path, `-`, bytes or a `MemoryDump`."""
    with open_input(source) as file:
        return _heap_in(file) if kind_of(file, Kind.DUMP, Kind.TEXT) is Kind.DUMP else _heap_in_log(file)


def read_traces(source: Source) -> "list[Trace]":
    """Return a trace for each allocator in a profile, a `RunMetadata`, or a folder with one profile."""
    with open_input(profile_at(source)) as file:
        return _traces_in(file)


def read_trace(source: Source, allocator_name: str | None = None) -> "Trace":
    """Return the trace of one allocator in a profile. It must be named if there are several."""
    with open_input(profile_at(source)) as file:
        traces = _traces_in(file)
        chosen = [trace for trace in traces if allocator_name in (None, trace.allocator_name)]
        if len(chosen) == 1:
            return chosen[0]
        problem = f"has {len(traces)} allocators" if chosen else f"has no allocator named {allocator_name!r}"
        raise InputError(f"{problem}; choose one of {', '.join(repr(t.allocator_name) for t in traces)}")


def read_model(source: Source) -> "Heap | list[Trace]":
    """Return whatever a file holds: the heap in a dump, or a trace for each allocator in a profile."""
    with open_input(profile_at(source)) as file:
        kind = kind_of(file, Kind.DUMP, Kind.PROFILE, Kind.RUN_METADATA)
        return _heap_in(file) if kind is Kind.DUMP else _traces_in(file)


def _heap_in(file: Input) -> "Heap":
    from bfckit.readers.dump import heap_in

    return heap_in(file)


def _heap_in_log(file: Input) -> "Heap":
    from bfckit.readers.evidence import read_log

    failures = read_log(file, None).failures
    for failure in failures:
        if failure.heap is not None:
            return failure.heap
    raise InputError(
        "is a log with no whole list of chunks" if failures else "is text with no memory failure"
    )


def _traces_in(file: Input) -> "list[Trace]":
    from bfckit.readers.profile import traces_in

    return traces_in(file, kind_of(file, Kind.PROFILE, Kind.RUN_METADATA))
