"""A setter refuses a bad value at once, names the field and changes nothing."""

import numpy as np
import pytest

from .generated_kinds.kinds_v1 import Lists, Maps, Singulars, Tree
from .generated_kinds.shared_v1 import Color
from .samples import INTEGER_RANGES, VALUES, full_maps, point, tree

BAD_VALUES = [
    *((name, None, TypeError) for name in VALUES),
    *(("of_int64", value, TypeError) for value in (True, np.True_, 1.0, "1")),
    *((name, lowest - 1, ValueError) for name, (lowest, _) in INTEGER_RANGES.items()),
    *((name, highest + 1, ValueError) for name, (_, highest) in INTEGER_RANGES.items()),
    pytest.param("of_int64", 10**5000, ValueError, id="huge int"),
    pytest.param("of_double", 10**400, ValueError, id="huge double"),
    ("of_double", True, TypeError),
    ("of_float", "1.5", TypeError),
    ("of_float", 1e39, ValueError),
    ("of_bool", 1, TypeError),
    ("of_string", b"a", TypeError),
    ("of_string", "a\ud800", ValueError),
    ("of_bytes", "a", TypeError),
    ("of_bytes", 3, TypeError),
    ("of_color", 9, ValueError),
    ("of_color", True, TypeError),
    ("of_color", Tree.Season.SEASON_SUMMER, TypeError),
    ("of_point", tree("a"), TypeError),
    ("of_point", Tree.new_builder(), TypeError),
    ("of_point", {"x": 1}, TypeError),
]


def assert_refused(builder, method, arguments, error, match):
    before = builder.build()
    with pytest.raises(error, match=match):
        getattr(builder, method)(*arguments)
    assert builder.build() == before


@pytest.mark.parametrize(("name", "value", "error"), BAD_VALUES)
def test_bad_value(name, value, error):
    good = VALUES[name][1]
    singulars = Singulars.new_builder().set_field(name, good)
    assert_refused(singulars, f"set_{name}", [value], error, f"Singulars.{name} takes")
    lists = Lists.new_builder().add_repeated_field(name, good)
    for verb, *arguments in [
        ("add", value),
        ("add", 0, value),
        ("set", 0, value),
        ("add_all", [good, value]),
    ]:
        assert_refused(lists, f"{verb}_{name}", arguments, error, f"Lists.{name} takes")


@pytest.mark.parametrize("name", INTEGER_RANGES)
def test_the_extremes_of_each_integer_pass(name):
    for value in INTEGER_RANGES[name]:
        built = getattr(Singulars.new_builder(), f"set_{name}")(value).build()
        assert Singulars.parse_from(built.to_bytes()).get_field(name) == value


def test_numpy_scalars_and_plain_numbers_pass():
    builder = Singulars.new_builder().set_of_uint64(np.uint64(2**64 - 1)).set_of_bool(np.True_)
    builder.set_of_float(np.float32(0.5)).set_of_double(3).set_of_string(np.str_("a")).set_of_color(1)
    values = list(builder.get_all_fields().values())
    assert values == [3.0, 0.5, 2**64 - 1, True, "a", Color.COLOR_RED]
    assert list(map(type, values)) == [float, float, int, bool, str, Color]


@pytest.mark.parametrize("data", [b"\xff", b"\xc3", b"\xed\xa0\x80"])
def test_invalid_utf8(data):
    assert_refused(Tree.new_builder().set_buds(1), "set_label_bytes", [data], ValueError, "Tree.label.*UTF-8")
    assert_refused(Lists.new_builder(), "add_of_string_bytes", [data], ValueError, "of_string.*UTF-8")


@pytest.mark.parametrize("index", [-1, 2])
def test_index_out_of_range(index):
    builder = Lists.new_builder().add_of_point(point(1))
    for method in ("get_{}", "get_{}_or_builder", "get_{}_builder", "add_{}_builder", "remove_{}"):
        assert_refused(builder, method.format("of_point"), [index], IndexError, "Lists.of_point")
    for method in ("add_of_point", "set_of_point"):
        assert_refused(builder, method, [index, point(2)], IndexError, "Lists.of_point")
    with pytest.raises(IndexError, match="of_point"):
        builder.build().get_of_point(index)


def test_a_string_is_not_a_list_of_strings():
    assert_refused(Lists.new_builder(), "add_all_of_string", ["abc"], TypeError, "Lists.of_string")


@pytest.mark.parametrize(
    ("method", "arguments", "error"),
    [
        ("put_names", [-1, "a"], ValueError),
        ("put_names", [1, 1], TypeError),
        ("put_all_names", [{1: "a", 2: None}], TypeError),
        ("put_all_names", [[(1, "a")]], TypeError),
        ("remove_names", ["7"], TypeError),
        ("contains_names", [None], TypeError),
    ],
)
def test_bad_map_entry(method, arguments, error):
    assert_refused(full_maps().to_builder(), method, arguments, error, "Maps.names takes")


def test_a_message_has_no_constructor():
    with pytest.raises(TypeError, match=r"Maps\.new_builder"):
        Maps()
