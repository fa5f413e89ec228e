"""A fast way through text format that is exactly as protobuf prints it, one field to a line."""

import io
from typing import Any

from google.protobuf import message_factory, text_format
from google.protobuf.descriptor import FieldDescriptor

from bfckit._core.errors import InputError
from bfckit.varints import varint

_WHOLE_NUMBERS = {getattr(FieldDescriptor, f"TYPE_{name}") for name in ("INT32", "INT64", "UINT32", "UINT64")}
_MOST_REMEMBERED = 100_000
_DEEPEST = 32


def parse_printed(message_class: Any, text: bytes) -> Any:
    """Return the message that prints as `text`, or `None`, which leaves the text to the real parser.

    That comparison is the only check, and it is a complete one.
    """
    text = text.replace(b"\r\n", b"\n")
    try:
        message = message_class.parse_from(_wire_bytes(_Lines(message_class.get_descriptor()), text))
    except (LookupError, ValueError, InputError, text_format.Error):
        return None
    return message if str(message.to_protobuf()).encode() == text else None


class _Lines(dict[bytes, Any]):
    """What each line means in one kind of message: bytes, `None` for its end, or a tag and another kind."""

    def __init__(self, descriptor: Any, depth: int = 0) -> None:
        self._descriptor, self._depth = descriptor, depth
        self._number_tags = {
            b"  " * depth + field.name.encode(): varint(field.number << 3)
            for field in descriptor.fields
            if field.type in _WHOLE_NUMBERS
        }

    def __missing__(self, line: bytes) -> Any:
        name, _, value = line.partition(b": ")
        tag = self._number_tags.get(name)
        meaning = tag + varint(int(value) % (1 << 64)) if tag else self._meaning(line.decode().strip())
        if len(self) < _MOST_REMEMBERED or not isinstance(meaning, bytes):
            self[line] = meaning
        return meaning

    def _meaning(self, line: str) -> Any:
        if line == "}":
            return None
        if not line.endswith(" {"):
            empty = message_factory.GetMessageClass(self._descriptor)()
            return text_format.Parse(line, empty).SerializeToString()
        field = self._descriptor.fields_by_name[line.removesuffix(" {")]
        if field.message_type is None or self._depth == _DEEPEST:
            raise ValueError(line)
        return varint(field.number << 3 | 2), _Lines(field.message_type, self._depth + 1)


def _wire_bytes(lines: _Lines, text: bytes) -> bytes:
    body = bytearray()
    parents: list[tuple[_Lines, bytearray]] = []
    for line in io.BytesIO(text):
        meaning = lines[line]
        if type(meaning) is bytes:
            body += meaning
        elif meaning is None:
            lines, outer = parents.pop()
            outer += varint(len(body))
            outer += body
            body = outer
        else:
            body += meaning[0]
            parents.append((lines, body))
            lines, body = meaning[1], bytearray()
    return bytes(body)
