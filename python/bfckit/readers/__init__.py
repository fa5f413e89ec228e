"""From files to the model. A file is known by its content, never by its name."""

from typing import TYPE_CHECKING

from bfckit._core.errors import InputError
from bfckit.readers.folder import find_profiles, profile_at
from bfckit.readers.kinds import Kind, identify
from bfckit.readers.source import Input, Source, open_input

if TYPE_CHECKING:
    from bfckit.model.heap import Heap
    from bfckit.model.trace import Trace

__all__ = ["Source", "find_profiles", "read_heap", "read_model", "read_trace", "read_traces"]


def read_heap(source: Source) -> "Heap":
    """Return the heap in a `MemoryDump`: a path, `-` for standard input, bytes or the message."""
    with open_input(source) as file:
        _kind_of(file, Kind.DUMP)
        return _heap_in(file)


def read_traces(source: Source) -> "list[Trace]":
    """Return a trace for each allocator in a profile, or in a folder that holds one profile."""
    with open_input(profile_at(source)) as file:
        _kind_of(file, Kind.PROFILE)
        return _traces_in(file)


def read_trace(source: Source, allocator_name: str | None = None) -> "Trace":
    """Return the trace of one allocator in a profile. It must be named if there are several."""
    with open_input(profile_at(source)) as file:
        _kind_of(file, Kind.PROFILE)
        traces = _traces_in(file)
        chosen = [trace for trace in traces if allocator_name in (None, trace.allocator_name)]
        if len(chosen) == 1:
            return chosen[0]
        problem = f"has {len(traces)} allocators" if chosen else f"has no allocator named {allocator_name!r}"
        raise InputError(f"{problem}; choose one of {', '.join(repr(t.allocator_name) for t in traces)}")


def read_model(source: Source) -> "Heap | list[Trace]":
    """Return whatever a file holds: the heap in a dump, or a trace for each allocator in a profile."""
    with open_input(profile_at(source)) as file:
        return _heap_in(file) if _kind_of(file, Kind.DUMP, Kind.PROFILE) is Kind.DUMP else _traces_in(file)


def _kind_of(file: Input, *wanted: Kind) -> Kind:
    kind = file.declared_kind or identify(file.head)
    if kind in wanted:
        return kind
    description = " or ".join(other.value for other in wanted)
    if kind is Kind.FRAGMENT:
        raise InputError(f"is cut short at byte {len(file.head):,}, or is not {description}")
    raise InputError(f"is not {description}" if kind is Kind.OTHER else f"is {kind.value}, not {description}")


def _heap_in(file: Input) -> "Heap":
    from bfckit.readers.dump import heap_from_dump

    return heap_from_dump(file.read_all(), may_be_cut=file.declared_kind is None)


def _traces_in(file: Input) -> "list[Trace]":
    from bfckit.readers.profile import traces_from_profile

    return traces_from_profile(file.read_all())
