"""Messages are values: immutable, comparable, hashable and picklable."""

import copy
import math
import pickle

import pytest

from .generated_kinds.kinds_v1 import Lists, Maps, Nothing, Singulars, Tree
from .generated_kinds.shared_v1 import Color
from .samples import UNKNOWN, full_maps, names, point, tree

# The NaN that x86 computes has its sign bit set; Python's does not.
NANS = (math.nan, -math.nan)


def test_nothing_changes_a_built_message():
    builder = tree("a", tree("b")).to_builder()
    graft, branch = builder.get_graft_builder(), builder.get_branches_builder(0)
    message = builder.build()
    before = message.to_bytes()
    graft.set_name("x")
    branch.set_name("x")
    builder.set_name("x").add_branches(message).merge_from(message).build()
    message.to_builder().get_branches_builder(0).set_name("x")
    Tree.new_builder().set_graft(message).merge_graft(message).get_graft_builder().clear()
    message.to_protobuf().branches[0].name = "x"
    message.branches[0].to_protobuf().name = "x"
    message.graft.graft.to_builder().set_name("x")
    assert message.to_bytes() == before
    assert Tree.get_default_instance().to_bytes() == b""


def test_a_message_shares_nothing_with_its_sources():
    source, data = tree("a").to_protobuf(), bytearray(b"\x0a\x01a")
    messages = Tree.from_protobuf(source), Tree.parse_from(data), Tree.parse_from(memoryview(data))
    builder = Singulars.new_builder().set_of_bytes(data)
    source.name, data[2] = "x", 0
    assert messages == (tree("a"),) * 3
    assert builder.of_bytes == b"\x0a\x01a"


def test_attributes_and_containers_are_read_only():
    for owner in (tree("a", tree("b")), tree("a", tree("b")).to_builder()):
        for name in ("name", "branches", "other"):
            with pytest.raises(AttributeError):
                setattr(owner, name, "x")
        with pytest.raises(TypeError):
            owner.branches[0] = tree("x")
    with pytest.raises(TypeError):
        full_maps().counts["a"] = 1


def test_reading_a_missing_key_does_not_insert_it():
    message = full_maps()
    with pytest.raises(KeyError):
        message.points[1]
    assert message.counts.get("z") is None
    assert message == full_maps()


def test_what_a_builder_returned_does_not_change():
    builder = tree("", tree("a")).to_builder()
    branches = builder.get_branches_list()
    builder.add_branches(tree("b")).get_branches_builder(0).set_name("x")
    assert branches == [tree("a")]
    assert names(builder) == ["x", "b"]


@pytest.mark.parametrize(
    "with_value",
    [
        lambda value: Singulars.new_builder().set_of_float(value),
        lambda value: Singulars.new_builder().set_of_double(value),
        lambda value: Lists.new_builder().add_all_of_float([1.0, value]),
        lambda value: Maps.new_builder().put_weights(True, value),
        lambda value: Tree.new_builder().add_branches(
            Tree.new_builder().set_leaf(Tree.Leaf.new_builder().set_area(value))
        ),
    ],
)
def test_all_nans_are_equal_and_the_two_zeros_are_not(with_value):
    first, second = (with_value(nan).build() for nan in NANS)
    before = second.to_bytes()
    assert first == second
    assert hash(first) == hash(second)
    assert first.to_bytes() != second.to_bytes() == before
    assert first != with_value(1.0).build()
    assert with_value(0.0).build() != with_value(-0.0).build()


def test_the_order_of_map_entries_does_not_matter():
    entries = [(str(number), number) for number in range(50)]
    built = {Maps.new_builder().put_all_counts(dict(order)).build() for order in (entries, entries[::-1])}
    assert len(built) == 1


def test_type_and_unknown_fields_matter():
    assert Nothing.get_default_instance() != Tree.get_default_instance()
    assert Nothing.parse_from(UNKNOWN) != Nothing.get_default_instance()
    assert tree("a") != tree("a").to_builder()


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)
def test_copy_and_pickle(duplicate):
    leaf = Tree.Leaf.parse_from(b"\x10\x01" + UNKNOWN)
    for value in (
        leaf,
        full_maps(),
        full_maps().points,
        tree("", tree("a")).branches,
        leaf.season,
        Color(42),
    ):
        assert duplicate(value) == value
    builder = point(1).to_builder()
    assert duplicate(builder).set_y(2).build() == point(1, 2)
    assert builder.y == 0


def test_repr_stays_short():
    message = Lists.new_builder().add_all_of_int32(range(1000)).set_unknown_fields(UNKNOWN).build()
    assert repr(message).endswith(
        ".Lists(of_int32=[0, 1, 2, 3, 4, 5, 6, 7, ... 992 more], <3 unknown bytes>)"
    )
