"""TensorFlow's own message classes, the source of every expected value."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from google.protobuf import json_format, message_factory, text_format
from google.protobuf.message import DecodeError

import bfckit
from conformance.suite import SuiteError

PARSE_ERRORS = (DecodeError, json_format.ParseError, text_format.ParseError, ValueError)
ROOTS = ["MemoryDump", "RunMetadata", "XSpace"]
# The schema names only some fields of these.
PARTIAL = {"RunMetadata", "NodeExecStats"}
_HOLDS_PARTIAL = PARTIAL | {"StepStats", "DeviceStepStats"}


def release() -> str:
    try:
        import tensorflow
    except ModuleNotFoundError as error:
        raise SuiteError(f"{error}: install tensorflow-cpu") from None
    return ".".join(tensorflow.__version__.split(".")[:2])


def reachable(*roots: Any) -> dict[str, Any]:
    """The descriptors of these messages and of all within them but map entries, by their short names."""
    found: dict[str, Any] = {}
    pending = list(roots)
    while pending:
        descriptor = pending.pop(0)
        if descriptor.full_name not in found:
            found[descriptor.full_name] = descriptor
            pending += [field.message_type for field in descriptor.fields if field.message_type]
    # Where two packages share a short name, the message nearest to a root has it.
    return {each.name: each for each in reversed(found.values()) if not each.GetOptions().map_entry}


@cache
def their_descriptors() -> dict[str, Any]:
    from tensorflow.core.protobuf.bfc_memory_map_pb2 import MemoryDump
    from tensorflow.core.protobuf.config_pb2 import RunMetadata
    from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace

    return reachable(MemoryDump.DESCRIPTOR, RunMetadata.DESCRIPTOR, XSpace.DESCRIPTOR)


@cache
def our_descriptors() -> dict[str, Any]:
    return reachable(*(getattr(bfckit, name).get_descriptor() for name in ROOTS))


def is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def read(name: str, form: str, content: bytes) -> list[Any]:
    """The messages in `content`, which callers must not change. Raises one of PARSE_ERRORS."""
    if form == "delimited":
        return [_parse(name, "binary", part) for part in _undelimit(content)]
    if form == "fields":
        return [_parse(name, "json", line) for line in content.splitlines()]
    return [_parse(name, form, content)]


def write(message: Any, form: str) -> bytes:
    if form == "json":
        return json_format.MessageToJson(message).encode()
    if form == "text":
        return text_format.MessageToString(message).encode()
    content: bytes = message.SerializeToString(deterministic=True)
    return varint(len(content)) + content if form == "delimited" else content


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def modelled_part(message: Any) -> Any:
    """A copy with only the fields that the schema names. It goes by name, so it hides no wrong number."""
    copy = type(message)()
    copy.CopyFrom(message)
    copy.DiscardUnknownFields()
    _drop_unmodelled(copy)
    return copy


def children(message: Any) -> Iterator[Any]:
    """The messages directly within one, outside its maps."""
    for field, value in message.ListFields():
        if field.message_type and not is_map(field):
            yield from [value] if field.has_presence else value


def _drop_unmodelled(message: Any) -> None:
    name = message.DESCRIPTOR.name
    if name in PARTIAL:
        for field, _ in message.ListFields():
            if field.name not in our_descriptors()[name].fields_by_name:
                message.ClearField(field.name)
    if name in _HOLDS_PARTIAL:
        for child in children(message):
            _drop_unmodelled(child)


# A profile in JSON takes a second to parse, and testees often answer with the same bytes twice.
@lru_cache(maxsize=8)
def _parse(name: str, form: str, content: bytes) -> Any:
    message = message_factory.GetMessageClass(their_descriptors()[name])()
    if form == "binary":
        message.ParseFromString(content)
    elif form == "json":
        json_format.Parse(content.decode(), message)
    else:
        text_format.Parse(content.decode(), message)
    return message


def _undelimit(stream: bytes) -> Iterator[bytes]:
    position = length = shift = 0
    while position < len(stream):
        byte = stream[position]
        position, length, shift = position + 1, length | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            if position + length > len(stream):
                raise DecodeError("the stream ends inside a message")
            yield stream[position : position + length]
            position, length, shift = position + length, 0, 0
    if shift:
        raise DecodeError("the stream ends inside a length")
