"""Merging, with protobuf's own as the reference, and the work that building takes."""

import io
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from .generated_kinds.kinds_v1 import Maps, Singulars, Tree
from .samples import UNKNOWN, full_maps, point, tree

TIPS = st.sampled_from([b"", b"\x2a\x00", b"\x2a\x02\x10\x01", b"\x30\x00", b"\x3a\x01x"])


@st.composite
def trees(draw, depth=2):
    builder = Tree.parse_from(draw(TIPS) + draw(st.sampled_from([b"", UNKNOWN]))).to_builder()
    builder.set_name(draw(st.text("aé", max_size=1))).set_height(draw(st.integers(-1, 1)))
    if depth:
        builder.add_all_branches(draw(st.lists(trees(depth - 1), max_size=2)))
        if draw(st.booleans()):
            builder.set_graft(draw(trees(depth - 1)))
    return builder.build()


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(trees(), trees())
def test_merging_equals_parsing_the_joined_bytes(first, second):
    expected = Tree.parse_from(first.to_bytes() + second.to_bytes()).to_bytes()
    for source in (second, second.to_builder(), second.to_bytes(), io.BytesIO(second.to_bytes())):
        assert first.to_builder().merge_from(source).build().to_bytes() == expected


def test_a_zero_on_the_wire_overwrites_but_an_unset_field_does_not():
    builder = Tree.new_builder().set_height(1)
    builder.get_graft_builder().set_height(2).set_name("kept")
    assert builder.merge_from(Tree.new_builder().set_height(0)).height == 1
    builder.merge_from(b"\x10\x00" + b"\x1a\x02\x10\x00")
    assert builder.build() == Tree.new_builder().set_graft(tree("kept")).build()


def test_negative_zero_is_a_value():
    message = Singulars.new_builder().set_of_double(-0.0).build()
    assert message.to_bytes() == message.to_builder().build().to_bytes() == b"\x09" + bytes(7) + b"\x80"
    assert message.has_field("of_double")


def test_a_map_entry_is_replaced_whole():
    other = Maps.new_builder().put_points(-3, point(0, 4)).build()
    for source in (other, other.to_bytes()):
        assert full_maps().to_builder().merge_from(source).points == {-3: point(0, 4)}


def test_a_failed_merge_changes_nothing():
    builder = tree("a").to_builder()
    with pytest.raises(ValueError, match="not a valid Tree"):
        builder.merge_from(b"\x10\x01\x0a\x05x")
    with pytest.raises(TypeError, match="takes Tree, not Point"):
        builder.merge_from(point(1))
    assert builder.build() == tree("a")


def lines_run(step, count):
    lines = 0

    def trace(frame, event, argument):
        nonlocal lines
        lines += 1
        return trace

    builder, previous = Tree.new_builder(), sys.gettrace()
    sys.settrace(trace)
    try:
        for _ in range(count):
            step(builder)
        built = builder.build()
    finally:
        sys.settrace(previous)
    assert built.get_branches_count() == count
    return lines


@pytest.mark.parametrize(
    "step",
    [
        lambda builder: builder.add_branches(tree("a")),
        lambda builder: builder.add_branches_builder().set_height(builder.get_branches_count()),
        lambda builder: builder.add_all_branches([tree("a")]).get_branches(0),
        lambda builder: builder.merge_from(tree("", tree("a"))),
        lambda builder: builder.merge_from(b"\x22\x00"),
    ],
)
def test_the_work_of_building_is_linear(step):
    assert lines_run(step, 400) < 4.2 * lines_run(step, 100)
