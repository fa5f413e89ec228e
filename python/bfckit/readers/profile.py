"""The memory events of an `XSpace` as one trace for each allocator."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bfckit._core.errors import InputError
from bfckit._core.event_order import break_ties, link_frees
from bfckit._core.profile_scanner import NUMBER_STATS, scan_profile
from bfckit.model.data_types import DATA_TYPE_NAMES
from bfckit.model.labels import Labels
from bfckit.model.trace import Trace
from bfckit.readers import limits
from bfckit.readers.kinds import Kind
from bfckit.readers.source import Input
from bfckit.sizes import MAX_SIZE

if TYPE_CHECKING:
    from bfckit._core.profile_scanner import ScannedProfile

Columns: TypeAlias = dict[str, NDArray[Any]]

_NO_EVENTS = (
    "has no memory events; record with tf.profiler.experimental.start() at host_tracer_level 2 or above, "
    "and for a job on the CPU also set TF_CPU_ALLOCATOR_USE_BFC=true"
)
_NO_TEXT = ("", "(null)")
_SIZES = ("requested_bytes", "allocation_bytes")
_BYTE_COUNTS = (*_SIZES, "bytes_allocated", "peak_bytes_in_use")
_LIMIT_PARTS = ("bytes_reserved", "bytes_allocated", "bytes_available")
_RECORDER_FIELDS: dict[str, tuple[type, int]] = {
    "failed_request_count": (int, MAX_SIZE),
    "allow_growth": (bool, 1),
    "garbage_collection": (bool, 1),
    "fragmentation_fraction": (float, 1),
}


def traces_in(file: Input, kind: Kind) -> list[Trace]:
    if kind is Kind.PROFILE:
        return traces_from_profile(file.read_all())
    from bfckit.readers.run_metadata import traces_from_run_metadata  # loads the protobuf runtime

    return traces_from_run_metadata(file.read_all().tobytes())


def traces_from_profile(data: NDArray[np.uint8]) -> list[Trace]:
    """Return the traces, the allocator with the most events first."""
    profile = scan_profile(data, limits.MOST_ROWS)
    del data  # often the largest thing in memory
    recorded = _recorder_fields(profile["plane_stats"])
    if not profile["lines"]:
        raise InputError("is a recording in which no request was served" if recorded else _NO_EVENTS)
    traces = _traces(profile)
    # A recorder has one allocator.
    return [replace(traces[0], **recorded)] if len(traces) == 1 else traces


def _recorder_fields(stats: dict[str, float]) -> dict[str, Any]:
    fields = {}
    for name, value in stats.items():
        kind, most = _RECORDER_FIELDS[name]
        if not 0 <= value <= most:
            raise InputError(f"is damaged: it has an impossible value for {name}")
        fields[name] = kind(value)
    return fields


def _traces(profile: "ScannedProfile") -> list[Trace]:
    events, texts = profile["columns"], profile["texts"]
    _check_events(events)
    _add_times(events, profile["lines"])

    # An allocator that reports a failed request gives it a null address.
    rows = np.flatnonzero(events["addr"])
    rows = rows[events["time"][rows].argsort(kind="stable")]
    allocators = _labels(events.pop("allocator_name")[rows], texts)
    if not len(rows):
        raise InputError("has no memory events but failed requests")
    if allocators is None:
        return [_trace(events, rows, texts, None)]
    limits.check(len(allocators.names), limits.MOST_ALLOCATORS, "allocators")
    groups = [
        (name, rows[allocators.codes == code]) for code, name in enumerate((None, *allocators.names), -1)
    ]
    groups = sorted((group for group in groups if len(group[1])), key=lambda group: -len(group[1]))
    # The last trace takes the columns away one by one, so that two copies of them all never exist.
    return [
        _trace(events if own is groups[-1][1] else dict(events), own, texts, name) for name, own in groups
    ]


def _has(recorded: NDArray[np.uint16] | np.uint16, stat: str) -> Any:
    return recorded & np.uint16(1 << NUMBER_STATS.index(stat)) != 0


def _check_events(events: Columns) -> None:
    if not _has(events["recorded"], "addr").all():
        raise InputError("has memory events with no address, which no trace can be made from")
    if (events["is_allocation"] & ~_has(events["recorded"], "requested_bytes")).any():
        raise InputError("has allocations with no size, which no trace can be made from")
    for stat in _BYTE_COUNTS:
        if events[stat].view(np.uint64).max(where=events["addr"] != 0, initial=0) > MAX_SIZE:
            raise InputError(f"is damaged: a memory event has an impossible value for {stat}")
    room = ~events["addr"].view(np.uint64)
    if any((room <= events[stat].view(np.uint64)).any(where=events["addr"] != 0) for stat in _SIZES):
        raise InputError("is damaged: a memory event's chunk ends past the highest address")


def _add_times(events: Columns, lines: list[tuple[int, int]]) -> None:
    """Count from the earliest line: picoseconds since the epoch would not fit in 64 bits."""
    first_ns = min(start_ns for start_ns, _ in lines)
    starts = [(start_ns - first_ns) * 1000 for start_ns, _ in lines]
    counts = [count for _, count in lines]
    offsets = events.pop("offset_ps")
    if max(starts) + max(int(offsets.max()), 0) >= 1 << 63:
        raise InputError("is damaged: its events are more than 100 days apart")
    offsets += np.repeat(np.array(starts, np.int64), counts)
    events["time"] = offsets
    events["line"] = np.repeat(np.arange(len(lines), dtype=np.int32), counts)


def _exact_order(events: Columns, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    time, line = events["time"][rows], events.pop("line")[rows]
    if not ((time[1:] == time[:-1]) & (line[1:] != line[:-1])).any():
        return rows
    is_allocation, size = events["is_allocation"][rows], events["allocation_bytes"][rows]
    after = events["bytes_allocated"][rows]
    recorded = events["recorded"][rows]
    if not (_has(recorded, "allocation_bytes") & _has(recorded, "bytes_allocated")).all():
        size = after = np.zeros_like(after)  # addresses alone must decide
    order = break_ties(
        time=time,
        line=line,
        is_allocation=is_allocation,
        address=events["addr"][rows].view(np.uint64),
        before=np.where(is_allocation, after - size, after + size),
        after=after,
    )
    return rows[order]


def _trace(events: Columns, rows: NDArray[np.intp], texts: tuple[str, ...], name: str | None) -> Trace:
    rows = _exact_order(events, rows)
    recorded_by_all = np.bitwise_and.reduce(events["recorded"][rows])

    def take(stat: str) -> NDArray[Any]:
        return events.pop(stat).take(rows)

    def take_if_whole(stat: str) -> NDArray[Any] | None:
        return take(stat) if _has(recorded_by_all, stat) else None

    limit = sum(int(events[part][rows[0]]) for part in _LIMIT_PARTS)
    has_limit = all(_has(recorded_by_all, part) for part in _LIMIT_PARTS) and 0 < limit <= MAX_SIZE
    del events["bytes_reserved"], events["bytes_available"]
    address, requested = take("addr").view(np.uint64), take("requested_bytes")
    # A size of 0 means a free, so a request for no bytes that was given an address counts as 1.
    size = np.maximum(requested, 1) * take("is_allocation")
    fragmentation, step_id = take("fragmentation"), take("id")
    return Trace(
        size=size,
        origin=link_frees(address, size)[0],
        address=address,
        requested_size=requested if _has(recorded_by_all, "requested_bytes") else None,
        allocated_size=take_if_whole("allocation_bytes"),
        in_use_bytes=take_if_whole("bytes_allocated"),
        lifetime_peak_bytes=take_if_whole("peak_bytes_in_use"),
        fragmentation=None if np.isnan(fragmentation).all() else fragmentation,
        time_ps=take("time"),
        op_name=_labels(take("tf_op"), texts),
        shape=_labels(take("shape"), texts),
        data_type=_labels(take("data_type"), texts, _data_type_name),
        region_type=_labels(take("region_type"), texts),
        step_id=step_id if step_id.any() else None,
        allocator_name=name,
        limit_bytes=limit if has_limit else None,
    )


def _labels(
    codes: NDArray[np.int32], texts: tuple[str, ...], rename: Callable[[str], str] = str
) -> Labels | None:
    """Return labels that hold only the texts in use, or None if there are none."""
    places = codes + np.intp(1)
    # Codes break ties in reports, so they follow the events, not the order in which a map was written.
    first_row = np.full(len(texts) + 1, len(codes))
    np.minimum.at(first_row, places, np.arange(len(codes)))
    first_row = first_row[1:]
    used = np.flatnonzero(first_row < len(codes))
    new_codes = np.full(len(texts) + 1, -1, np.int32)
    names: dict[str, int] = {}
    for code in used[first_row[used].argsort()].tolist():
        name = rename(texts[code])
        if name not in _NO_TEXT:
            new_codes[code + 1] = names.setdefault(name, len(names))
    return Labels(new_codes.take(places), tuple(names)) if names else None


_DATA_TYPE_OF_TEXT = {"0": "", **{str(number): name for number, name in DATA_TYPE_NAMES.items()}}


def _data_type_name(text: str) -> str:
    return _DATA_TYPE_OF_TEXT.get(text, text)
