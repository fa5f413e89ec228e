"""Bytes, streams, text format, JSON and other protobuf classes."""

import io
import json

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from bfckit._core.errors import InputError

from .generated_kinds.kinds_v1 import Lists, Optionals, Singulars, Tree
from .generated_kinds.shared_v1 import Point
from .samples import UNKNOWN, VALUES, full_maps, point, tree


def filled(message_class, choose):
    builder = message_class.new_builder()
    for name, values in VALUES.items():
        builder.set_field(name, choose(values))
    return builder.build()


@pytest.mark.parametrize(
    "message",
    [
        filled(Singulars, lambda values: values[1]),
        filled(Optionals, lambda values: values[0]),
        filled(Lists, list),
        full_maps(),
        Singulars.new_builder().set_of_float(float("nan")).set_of_double(float("-inf")).build(),
    ],
)
def test_round_trips(message):
    cls, stream = type(message), io.BytesIO()
    message.write_to(stream)
    assert stream.tell() == message.get_serialized_size()
    stream.seek(0)
    assert cls.parse_from(stream) == cls.parse_from(message.to_bytes()) == message
    assert cls.parse_text(message.to_text()) == cls.parse_json(message.to_json()) == message
    assert cls.from_protobuf(message.to_protobuf()) == cls.new_builder(message).build() == message


def test_text_and_json_use_the_names_of_the_schema():
    message = Singulars.new_builder().set_of_uint64(2**64 - 1).set_of_color(1).build()
    assert json.loads(message.to_json()) == {"of_uint64": "18446744073709551615", "of_color": "COLOR_RED"}
    assert message.to_text() == "of_uint64: 18446744073709551615\nof_color: COLOR_RED\n"


def test_text_as_editors_save_it():
    assert Point.parse_text(b"\xef\xbb\xbfx: 1\r\ny: 2\r\n") == point(1, 2)
    assert Point.parse_json('\ufeff\r\n{"x": 1,\r\n"y": 2}\r\n') == point(1, 2)


@pytest.mark.parametrize(
    ("parse", "source"),
    [
        *((Tree.parse_from, data) for data in (b"\x0a\x05a", b"\x0a\x01\xff", b"\x00", b"not protobuf")),
        *((Tree.parse_text, text) for text in ("nope: 1", "height: x", "graft {", 'name: "\ud800"', b"\xff")),
        *((Tree.parse_json, text) for text in ("", "[]", "null", '{"nope": 1}', '{"height": 1.5}', "{")),
        pytest.param(Tree.parse_text, "graft {" * 5000, id="deep text"),
        pytest.param(Tree.parse_json, '{"graft":' * 5000, id="deep JSON"),
        pytest.param(Tree.parse_text, "\x1b[2J" + "x" * 5000, id="long line"),
    ],
)
def test_bad_input_gives_one_short_line(parse, source):
    with pytest.raises(InputError, match="not a valid Tree") as caught:
        parse(source)
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 400


@pytest.mark.parametrize("source", ["text", io.StringIO("text"), 3, None])
def test_parsing_needs_bytes(source):
    with pytest.raises(TypeError, match="bytes or a binary stream"):
        Tree.parse_from(source)


@pytest.mark.parametrize("convert", [Tree.to_text, Tree.to_json])
def test_a_conversion_that_would_drop_unknown_fields_is_refused(convert):
    message = tree("a", tree("b"), Tree.parse_from(UNKNOWN))
    with pytest.raises(InputError, match=r"drop field 99 of Tree\.branches\[1\]"):
        convert(message)
    assert message.to_bytes().endswith(UNKNOWN)


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(min(size, 7))


def test_delimited_stream():
    messages, written = [tree("a" * 297), tree(""), tree("b")], io.BytesIO()
    for message in messages:
        message.write_delimited_to(written)
    assert written.getvalue().startswith(b"\xac\x02\x0a")
    stream = Trickle(written.getvalue())
    assert [Tree.parse_delimited_from(stream) for _ in range(4)] == [*messages, None]
    stream.seek(0)
    builder = Tree.new_builder()
    assert [builder.merge_delimited_from(stream) for _ in range(4)] == [True, True, True, False]
    assert builder.name == "b"


@pytest.mark.parametrize(
    "data", [b"\xac", b"\x04\x10\x01", b"\xff\xff\xff\xff\x07", b"\xff" * 11, b"\x80" * 11]
)
def test_damaged_delimited_stream(data):
    with pytest.raises(InputError, match="Tree"):
        Tree.parse_delimited_from(io.BytesIO(data))


def test_conversion_to_and_from_a_class_of_another_package():
    file = descriptor_pb2.FileDescriptorProto()
    Point.get_descriptor().file.CopyToProto(file)
    file.package = "other"
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    other_class = message_factory.GetMessageClass(pool.FindMessageTypeByName("other.Point"))
    assert point(1, 2).to_protobuf(other_class) == other_class(x=1, y=2)
    assert Point.from_protobuf(other_class(x=1, y=2)) == point(1, 2)
    with pytest.raises(TypeError, match="takes a protobuf Tree"):
        Tree.from_protobuf(other_class())
    with pytest.raises(TypeError, match="takes a protobuf Tree"):
        tree("a").to_protobuf(other_class)
