"""Reading and writing fields through their descriptors."""

import pytest

from .generated_kinds.kinds_v1 import Singulars, Tree
from .generated_kinds.shared_v1 import Point
from .samples import UNKNOWN, full_maps, names, tree

FIELDS = Tree.get_descriptor().fields_by_name
TIP = Tree.get_descriptor().oneofs_by_name["tip"]


@pytest.fixture(params=["builder", "message"])
def reader(request):
    message = Tree.parse_from(b"\x30\x00" + tree("a", tree("b")).to_bytes() + UNKNOWN)
    return message.to_builder() if request.param == "builder" else message


def test_reading(reader):
    assert reader.get_descriptor_for_type().full_name == "kinds.v1.Tree"
    assert reader.get_default_instance_for_type() is Tree.get_default_instance()
    expected = [(FIELDS["name"], "a"), (FIELDS["branches"], [tree("b")]), (FIELDS["buds"], 0)]
    assert list(reader.get_all_fields().items()) == expected
    assert reader.get_field(FIELDS["height"]) == 0
    assert [reader.has_field(name) for name in ("name", "height", "graft", "buds")] == [
        True,
        False,
        False,
        True,
    ]
    assert reader.get_repeated_field(FIELDS["branches"], 0) == tree("b")
    assert reader.get_repeated_field_count(FIELDS["branches"]) == 1
    assert reader.has_oneof(TIP)
    assert reader.get_oneof_field_descriptor(TIP) is FIELDS["buds"]
    assert reader.get_unknown_fields() == UNKNOWN
    assert reader.is_initialized()
    assert (reader.find_initialization_errors(), reader.get_initialization_error_string()) == ([], "")


def test_writing():
    builder = Tree.new_builder().set_field(FIELDS["name"], "a").set_field("branches", [tree("b")])
    branch = builder.new_builder_for_field(FIELDS["branches"]).set_name("c")
    builder.add_repeated_field(FIELDS["branches"], branch).set_repeated_field("branches", 0, tree("d"))
    assert names(builder) == ["d", "c"]
    assert not builder.set_field("buds", 1).clear_oneof(TIP).has_oneof(TIP)
    assert builder.clear_field(FIELDS["branches"]).build_partial() == tree("a")


def test_maps():
    builder = full_maps().to_builder().set_field("counts", {"z": 1})
    assert (builder.get_field("counts"), builder.get_repeated_field_count("counts")) == ({"z": 1}, 1)
    assert type(builder.new_builder_for_field("points")) is Point.Builder


@pytest.mark.parametrize(
    ("method", "arguments", "error", "match"),
    [
        ("get_field", ["nope"], ValueError, "has no field 'nope'"),
        ("get_field", [Singulars.get_descriptor().fields[0]], ValueError, "Singulars.of_double"),
        ("has_oneof", ["name"], ValueError, "has no oneof"),
        ("has_field", ["branches"], TypeError, "not a singular field"),
        ("get_repeated_field", ["name", 0], TypeError, "not a repeated field"),
        ("get_repeated_field_count", ["name"], TypeError, "not a repeated field"),
        ("get_field_builder", ["name"], TypeError, "holds no message"),
        ("set_field", ["height", "1"], TypeError, "Tree.height takes an int"),
        ("set_unknown_fields", [b"\x10\x00"], ValueError, "no field that the schema names"),
        ("merge_unknown_fields", [b"\x98"], ValueError, "cut short"),
    ],
)
def test_misuse(method, arguments, error, match):
    with pytest.raises(error, match=match):
        getattr(Tree.new_builder(), method)(*arguments)


def test_unknown_fields_follow_the_known_ones():
    builder = Tree.new_builder().set_unknown_fields(UNKNOWN).merge_unknown_fields(UNKNOWN).set_height(1)
    assert builder.build().to_bytes() == b"\x10\x01" + UNKNOWN * 2
    assert builder.set_unknown_fields(b"").build().to_bytes() == b"\x10\x01"
    assert builder.merge_unknown_fields(UNKNOWN).clear().build().to_bytes() == b""
