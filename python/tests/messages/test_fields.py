"""The accessors of each kind of field."""

import pytest

from .generated_kinds import kinds_v1
from .generated_kinds.kinds_v1 import Awkward, Lists, Maps, Optionals, Singulars, Tree
from .generated_kinds.shared_v1 import Color, Point
from .samples import VALUES, full_maps, names, point, tree

each_field = pytest.mark.parametrize("name", VALUES)


def both(builder):
    return builder, builder.build()


@each_field
def test_singular_field(name):
    default, value = VALUES[name]
    builder = Singulars.new_builder()
    assert getattr(builder, f"set_{name}")(value) is builder
    for reader in both(builder):
        assert getattr(reader, name) == getattr(reader, f"get_{name}")() == value
        assert type(getattr(reader, name)) is type(value)
    assert getattr(builder, f"clear_{name}")() is builder
    for reader in both(builder):
        assert getattr(reader, name) == getattr(reader, f"get_{name}")() == default
    assert builder.build().to_bytes() == b""


@each_field
def test_optional_field_tells_absent_from_default(name):
    default, _ = VALUES[name]
    builder = Optionals.new_builder()
    for reader in both(builder):
        assert getattr(reader, name) is None
        assert getattr(reader, f"get_{name}")() == default
        assert not getattr(reader, f"has_{name}")()
    getattr(builder, f"set_{name}")(default)
    for reader in (*both(builder), Optionals.parse_from(builder.build().to_bytes()).to_builder()):
        assert getattr(reader, name) == default
        assert getattr(reader, f"has_{name}")()


@each_field
def test_repeated_field(name):
    a, b = VALUES[name]
    builder = Lists.new_builder()
    steps = [
        ("add", (a,), [a]),
        ("add", (0, b), [b, a]),
        ("add", (2, b), [b, a, b]),
        ("add_all", (iter([a, a]),), [b, a, b, a, a]),
        ("set", (3, b), [b, a, b, b, a]),
        ("remove", (0,), [a, b, b, a]),
        ("clear", (), []),
    ]
    for verb, arguments, expected in steps:
        assert getattr(builder, f"{verb}_{name}")(*arguments) is builder
        for reader in both(builder):
            assert getattr(reader, name) == getattr(reader, f"get_{name}_list")() == expected
            assert getattr(reader, f"get_{name}_count")() == len(expected)
            assert [getattr(reader, f"get_{name}")(index) for index in range(len(expected))] == expected


def test_bytes_follow_the_wire_format():
    builder = Singulars.new_builder().set_of_string("a").set_of_sint32(-1).set_of_int32(150)
    assert builder.build().to_bytes() == b"\x18\x96\x01" + b"\x38\x01" + b"\x72\x01a"
    assert Lists.new_builder().add_all_of_int32([1, 2]).build().to_bytes() == b"\x1a\x02\x01\x02"
    assert Tree.new_builder().set_graft(Tree.new_builder()).build().to_bytes() == b"\x1a\x00"


def test_repeated_attribute_is_a_sequence():
    points = Lists.new_builder().add_all_of_point(map(point, range(4))).build().of_point
    assert points[-1] == point(3)
    assert points[1:3] == (point(1), point(2))
    assert point(2) in points
    assert [one.x for one in reversed(points)] == [3, 2, 1, 0]


def test_a_builder_rounds_a_float_as_its_message_does():
    for reader in both(Singulars.new_builder().set_of_float(2.0**24 + 1)):
        assert reader.of_float == 2.0**24
    for reader in both(Singulars.new_builder().set_of_float(1e-60)):
        assert not reader.has_field("of_float")


def test_strings_as_utf8():
    for reader in both(Singulars.new_builder().set_of_string_bytes(b"\xc3\xa9")):
        assert (reader.of_string, reader.get_of_string_bytes()) == ("é", b"\xc3\xa9")
    for reader in both(Lists.new_builder().add_of_string_bytes(b"\xc3\xa9")):
        assert (reader.of_string, reader.get_of_string_bytes(0)) == (["é"], b"\xc3\xa9")


def test_an_enum_keeps_a_number_from_a_newer_schema():
    data = b"\x80\x01\x2a"
    color = Singulars.parse_from(data).of_color
    assert (type(color), color.name, color) == (Color, "UNRECOGNIZED", 42)
    assert Singulars.new_builder().set_of_color(color).build().to_bytes() == data


def test_oneof_holds_one_member():
    builder = Tree.new_builder()
    assert builder.get_tip_case() is Tree.TipCase.TIP_NOT_SET
    builder.get_leaf_builder().set_season(Tree.Season.SEASON_SUMMER)
    assert builder.build().get_tip_case() is Tree.TipCase.LEAF
    for reader in both(builder.set_buds(0)):
        assert reader.get_tip_case() is Tree.TipCase.BUDS
        assert (reader.leaf, reader.buds, reader.label) == (None, 0, None)
    assert builder.clear_label().has_buds()
    assert not builder.set_label_bytes(b"x").has_buds()
    assert builder.clear_tip().build() == Tree.get_default_instance()


def test_message_field():
    builder = Singulars.new_builder()
    assert not builder.has_of_point()
    assert builder.get_of_point_or_builder() == Point.get_default_instance()
    builder.merge_of_point(point(1, 2)).merge_of_point(Point.new_builder().set_y(5))
    for reader in both(builder):
        assert reader.has_of_point()
        assert reader.of_point == point(1, 5)
        assert reader.get_of_point_or_builder().get_y() == 5


def test_map_field():
    builder = full_maps().to_builder().put_all_counts({"a": 3, "b": 4}).remove_counts("é").remove_counts("z")
    for reader in both(builder.put_points(5, Point.new_builder().set_x(9))):
        assert reader.counts == reader.get_counts_map() == {"a": 3, "b": 4}
        assert reader.get_counts_count() == 2
        assert reader.contains_counts("a")
        assert not reader.contains_counts("é")
        assert list(reader.points.items()) == [(-3, point(1)), (5, point(9))]
        assert reader.colors["sun"] is Color.COLOR_RED
        assert reader.names.get("not a number") is None
    assert builder.clear_counts().build().counts == {}
    assert Maps.new_builder().put_names(1, "a").build().to_bytes() == b"\x12\x05\x08\x01\x12\x01a"


def test_names_that_clash_gain_an_underscore():
    builder = Awkward.new_builder().set_from("a").set_bytes(b"b").set_build(1).set_field_(2)
    message = builder.add_item("c").set_item_count_(7).build()
    assert (message.from_, message.bytes, message.build_, message.field) == ("a", b"b", 1, 2)
    assert (message.get_item_count(), message.get_item_count_()) == (1, 7)
    assert message.get_field("from") == "a"


def test_message_and_builder_meet_their_protocol_only():
    for reader in both(tree("a", tree("b")).to_builder()):
        assert isinstance(reader, kinds_v1.TreeOrBuilder)
        assert not isinstance(reader, Tree.LeafOrBuilder)
        assert names(reader) == [one.get_name() for one in reader.get_branches_or_builder_list()] == ["b"]


def test_comments_are_docstrings():
    assert Tree.Leaf.__doc__ == "A nested message."
    assert Tree.height.__doc__ == Tree.Builder.set_height.__doc__ == "Its height."
