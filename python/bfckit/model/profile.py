"""A trace as the bytes of the profiler's `XSpace`, in the form that xprof needs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bfckit._core.errors import InputError
from bfckit._core.profile_scanner import PLANE_STATS
from bfckit._core.profile_writer import DOUBLE, INT64, KIND_IDS, REF, write_profile
from bfckit._generated.profile_v1 import XEventMetadata, XLine, XPlane, XStat, XStatMetadata
from bfckit.model.data_types import DATA_TYPE_NAMES
from bfckit.model.labels import Labels

if TYPE_CHECKING:
    from bfckit.model.trace import Trace

_DATA_TYPE_NUMBERS = {name: number for number, name in DATA_TYPE_NAMES.items()}
_ABSENT = 0


def profile_bytes(trace: "Trace") -> bytes:
    if trace.address is None:
        raise InputError(
            "a profile needs addresses: replay this trace on a RecordingAllocator, and save that"
        )
    # A stat's name and a text that is its value share one table.
    ids: dict[str, int] = {}
    stats = [
        (_id_of(name, ids), np.broadcast_to(np.asarray(tags, np.uint8), len(trace)), values)
        for name, tags, values in _stats(trace, trace.address, ids)
    ]
    return write_profile(
        plane=b"".join(piece.build().to_bytes() for piece in _plane_pieces(trace, ids)),
        line=XLine.new_builder().set_id(1).set_name("memory").build().to_bytes(),
        is_allocation=trace.size > 0,
        offset_ps=np.arange(len(trace)) * 1000 if trace.time_ps is None else trace.time_ps,
        stats=stats,
    )


def _plane_pieces(trace: "Trace", ids: dict[str, int]) -> Iterator[XPlane.Builder]:
    """One entry at a time, since protobuf writes a map in any order, and labels are read in the file's."""
    yield XPlane.new_builder().set_name("/host:CPU")
    for name in PLANE_STATS:
        if (value := getattr(trace, name)) is not None:
            stat = XStat.new_builder().set_metadata_id(_id_of(name, ids)).set_double_value(float(value))
            yield XPlane.new_builder().add_stats(stat)
    for name, key in KIND_IDS.items():
        yield XPlane.new_builder().put_event_metadata(
            key, XEventMetadata.new_builder().set_id(key).set_name(name)
        )
    for name, key in ids.items():
        yield XPlane.new_builder().put_stat_metadata(
            key, XStatMetadata.new_builder().set_id(key).set_name(name)
        )


def _id_of(text: str, ids: dict[str, int]) -> int:
    return ids.setdefault(text, len(ids) + 1)


def _stats(
    trace: "Trace", address: NDArray[np.uint64], ids: dict[str, int]
) -> Iterator[tuple[str, Any, NDArray[np.int64]]]:
    """Give the name, the tags and the words of each stat that the trace has."""
    numbers = {
        "addr": address.view(np.int64),
        "allocation_bytes": trace.allocated_size,
        "bytes_allocated": trace.in_use_bytes,
        "peak_bytes_in_use": trace.lifetime_peak_bytes,
    }
    if trace.limit_bytes is not None and trace.in_use_bytes is not None:
        numbers["bytes_reserved"] = np.zeros(len(trace), np.int64)
        numbers["bytes_available"] = trace.limit_bytes - trace.in_use_bytes
    yield from ((name, INT64, column) for name, column in numbers.items() if column is not None)
    if trace.requested_size is None:
        yield "requested_bytes", np.where(trace.size > 0, INT64, _ABSENT), trace.size
    else:
        yield "requested_bytes", INT64, trace.requested_size
    if trace.step_id is not None:
        yield "id", np.where(trace.step_id != 0, INT64, _ABSENT), trace.step_id
    if trace.fragmentation is not None:
        tags = np.where(np.isnan(trace.fragmentation), _ABSENT, DOUBLE)
        yield "fragmentation", tags, trace.fragmentation.view(np.int64)

    if trace.allocator_name is not None:
        yield "allocator_name", REF, np.full(len(trace), _id_of(trace.allocator_name, ids), np.int64)
    texts = {"tf_op": trace.op_name, "shape": trace.shape, "region_type": trace.region_type}
    yield from ((name, *_coded(labels, ids, {})) for name, labels in texts.items() if labels is not None)
    if trace.data_type is not None:
        yield "data_type", *_coded(trace.data_type, ids, _DATA_TYPE_NUMBERS)


def _coded(
    labels: Labels, ids: dict[str, int], numbers: dict[str, int]
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    # The code of no label is -1, which picks the last entry.
    tags = [INT64 if name in numbers else REF for name in labels.names] + [_ABSENT]
    words = [numbers.get(name) or _id_of(name, ids) for name in labels.names] + [0]
    return np.array(tags, np.uint8)[labels.codes], np.array(words, np.int64)[labels.codes]
