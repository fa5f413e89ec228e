"""Values and messages that several test files use."""

from .generated_kinds.kinds_v1 import Maps, Tree
from .generated_kinds.shared_v1 import Color, Point

INT32, INT64 = (-(2**31), 2**31 - 1), (-(2**63), 2**63 - 1)
UINT32, UINT64 = (0, 2**32 - 1), (0, 2**64 - 1)
INTEGER_RANGES = {
    "of_int32": INT32,
    "of_int64": INT64,
    "of_uint32": UINT32,
    "of_uint64": UINT64,
    "of_sint32": INT32,
    "of_sint64": INT64,
    "of_fixed32": UINT32,
    "of_fixed64": UINT64,
    "of_sfixed32": INT32,
    "of_sfixed64": INT64,
}
# Field 99 with the varint 1, which no message here names.
UNKNOWN = b"\x98\x06\x01"


def point(x, y=0):
    return Point.new_builder().set_x(x).set_y(y).build()


def tree(name, *branches):
    return Tree.new_builder().set_name(name).add_all_branches(branches).build()


def names(parent):
    return [branch.name for branch in parent.branches]


def full_maps():
    builder = Maps.new_builder().put_counts("é", -1).put_counts("a", 2).put_names(7, "seven")
    return builder.put_weights(True, 0.5).put_points(-3, point(1)).put_colors("sun", Color.COLOR_RED).build()


# For each field of Singulars, Optionals and Lists: its default, and another value.
VALUES = {name: (0, highest) for name, (_, highest) in INTEGER_RANGES.items()} | {
    "of_double": (0.0, 0.1),
    "of_float": (0.0, 1.5),
    "of_bool": (False, True),
    "of_string": ("", "größe \U0001f9e0"),
    "of_bytes": (b"", b"\xff\x00"),
    "of_color": (Color.COLOR_UNSPECIFIED, Color.COLOR_INFRARED),
    "of_point": (Point.get_default_instance(), point(1, -2)),
}
