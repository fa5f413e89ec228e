"""The scanner beside the protobuf runtime."""

import contextlib
import lzma
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bfckit._core.errors import InputError
from bfckit.readers import read_traces
from conformance.fuzz.peer import EVENT_NAMES, profile_by_protobuf, profile_by_scanner

from .samples import SEEDED, corpus_files, event, field, metadata, mutated, profile, shuffled


@pytest.mark.parametrize(("path", "expected"), corpus_files("mid_run.xplane.pb.xz"))
def test_real_profile(path, expected):
    data = lzma.decompress(path.read_bytes())
    rows = profile_by_scanner(data)
    assert len(rows) == expected["allocation_count"] + expected["deallocation_count"]
    assert rows == profile_by_protobuf(data)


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
    assert profile_by_scanner(data) == profile_by_protobuf(data)


def test_columns_grow_past_their_first_size():
    data = field(
        1, metadata(4, 0, "MemoryAllocation") + field(3, b"".join(field(4, field(2, t)) for t in range(500)))
    )
    assert [row[1] for row in profile_by_scanner(data)] == list(range(500))


def test_mutated_profile_is_refused_or_read_as_protobuf_reads_it():
    lines = [[event(1, address, 256, address, tf_op="Ωp", fragmentation=0.5)] for address in (256, 512)]
    clean, generator, accepted = profile(*lines), random.Random(2), 0
    for _ in range(3000):
        data = mutated(clean, generator)
        with contextlib.suppress(InputError):
            read_traces(data)
        try:
            rows = profile_by_scanner(data)
        except InputError:
            continue
        assert rows == profile_by_protobuf(data)
        accepted += 1
    assert 100 < accepted < 2900
