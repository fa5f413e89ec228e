"""The scanner beside the protobuf runtime."""

import contextlib
import lzma
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bfckit._core.errors import InputError
from bfckit._core.profile_scanner import NUMBER_STATS, TEXT_STATS, scan_profile
from bfckit._generated.profile_v1 import XSpace
from bfckit.readers import read_traces

from .samples import SEEDED, corpus_files, event, field, metadata, mutated, profile, shuffled

EVENT_NAMES = ("MemoryAllocation", "MemoryDeallocation")


def as_number(kind, value):
    if kind in ("int64_value", "uint64_value"):
        return (value + 2**63) % 2**64 - 2**63
    return int(value) if kind == "double_value" and abs(value) < 9e18 and value.is_integer() else None


def as_text(kind, value, names):
    return names.get(value) if kind == "ref_value" else None if kind in (None, "bytes_value") else str(value)


def by_protobuf(data):
    rows = []
    for plane in XSpace.parse_from(data).to_protobuf().planes:
        names = {key % 2**64: entry.name for key, entry in plane.stat_metadata.items()}
        kinds = {key: entry.name for key, entry in plane.event_metadata.items()}
        for line in plane.lines:
            for one in (one for one in line.events if kinds.get(one.metadata_id) in EVENT_NAMES):
                stats = dict.fromkeys((*NUMBER_STATS, *TEXT_STATS, "fragmentation"), (None, None))
                for stat in one.stats:
                    kind = stat.WhichOneof("value")
                    stats[names.get(stat.metadata_id % 2**64)] = kind, kind and getattr(stat, kind)
                kind, real = stats["fragmentation"]
                is_real = kind in ("double_value", "int64_value", "uint64_value")
                rows.append(
                    [line.timestamp_ns, one.offset_ps, kinds[one.metadata_id] == "MemoryAllocation"]
                    + [as_number(*stats[name]) for name in NUMBER_STATS]
                    + [as_text(*stats[name], names) for name in TEXT_STATS]
                    + [str(float(real) if is_real else math.nan)]
                )
    return rows


def by_scanner(data):
    scanned = scan_profile(data, 10**6)
    columns = {name: column.tolist() for name, column in scanned["columns"].items()}
    texts = (*scanned["texts"], None)
    return [
        [start_ns, columns["offset_ps"][row], columns["is_allocation"][row]]
        + [
            columns[n][row] if columns["recorded"][row] >> bit & 1 else None
            for bit, n in enumerate(NUMBER_STATS)
        ]
        + [texts[columns[name][row]] for name in TEXT_STATS]
        + [str(columns["fragmentation"][row])]
        for row, start_ns in enumerate(start for start, count in scanned["lines"] for _ in range(count))
    ]


@pytest.mark.parametrize(("path", "expected"), corpus_files("mid_run.xplane.pb.xz"))
def test_real_profile(path, expected):
    data = lzma.decompress(path.read_bytes())
    rows = by_scanner(data)
    assert len(rows) == expected["allocation_count"] + expected["deallocation_count"]
    assert rows == by_protobuf(data)


IDS = st.sampled_from([0, 1, 2, -1])
NUMBERS = st.integers(-(2**63), 2**63 - 1)
STAT_VALUES = st.one_of(
    st.builds(field, st.sampled_from([3, 4]), NUMBERS),
    st.builds(field, st.just(2), st.floats() | st.just(512.0)),
    st.builds(field, st.sampled_from([5, 6]), st.text(max_size=3)),
    st.builds(field, st.just(7), IDS),
)
STAT_NAMES = st.sampled_from(["addr", "id", "tf_op", "data_type", "fragmentation", "other"])


@st.composite
def odd_profiles(draw):
    """Fields come in any order, and ids, values and members of a oneof any number of times."""

    def some(make, least, most):
        return [make() for _ in range(draw(st.integers(least, most)))]

    def stat():
        return field(
            4, shuffled(draw, some(lambda: field(1, draw(IDS)), 0, 2) + some(lambda: draw(STAT_VALUES), 0, 2))
        )

    def one_event():
        times = some(lambda: field(draw(st.sampled_from([2, 2, 3, 5])), draw(NUMBERS)), 0, 2)
        return field(4, shuffled(draw, some(lambda: field(1, draw(IDS)), 0, 2) + times + some(stat, 1, 4)))

    def line():
        return field(3, shuffled(draw, some(lambda: field(3, draw(NUMBERS)), 0, 2) + some(one_event, 1, 3)))

    def plane():
        kinds = [metadata(4, key, draw(st.sampled_from([*EVENT_NAMES, "op"]))) for key in (0, 1, 1, -1)]
        names = [metadata(5, key, draw(STAT_NAMES)) for key in (0, 1, 1, -1)]
        return field(1, shuffled(draw, kinds + names + some(line, 1, 2)))

    return shuffled(draw, some(plane, 1, 2))


@SEEDED
@given(odd_profiles())
def test_odd_encodings(data):
    assert by_scanner(data) == by_protobuf(data)


def test_columns_grow_past_their_first_size():
    data = field(
        1, metadata(4, 0, "MemoryAllocation") + field(3, b"".join(field(4, field(2, t)) for t in range(500)))
    )
    assert [row[1] for row in by_scanner(data)] == list(range(500))


def test_mutated_profile_is_refused_or_read_as_protobuf_reads_it():
    lines = [[event(1, address, 256, address, tf_op="Ωp", fragmentation=0.5)] for address in (256, 512)]
    clean, generator, accepted = profile(*lines), random.Random(2), 0
    for _ in range(3000):
        data = mutated(clean, generator)
        with contextlib.suppress(InputError):
            read_traces(data)
        try:
            rows = by_scanner(data)
        except InputError:
            continue
        assert rows == by_protobuf(data)
        accepted += 1
    assert 100 < accepted < 2900
