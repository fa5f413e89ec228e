"""When two of TensorFlow's messages are equal, and where they first differ.

Protobuf's `==` will not do: on 4.25 a message that holds a NaN differs from a second reading of itself.
"""

import reprlib
from collections.abc import Iterator, MutableSequence
from typing import Any

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from conformance.suite.reference import children, is_map, modelled_part, write

_START_GROUP = 3


def first_difference(expected: Any, actual: Any) -> str | None:
    """NaN equals NaN, 0.0 differs from -0.0, and unknown fields count but may be sorted by their tags."""
    return next(_differences(expected.DESCRIPTOR.name, expected, actual), None)


def is_modelled(message: Any) -> bool:
    """Whether the schema names every field that the message holds."""
    return bool(modelled_part(message).ByteSize() == message.ByteSize())


def has_one_encoding(message: Any) -> bool:
    """Protobuf leaves open the order of map entries and the place of unknown fields."""
    return not _holds_map(message) and is_modelled(message)


def first_different_byte(expected: bytes, actual: bytes) -> str | None:
    if expected == actual:
        return None
    pairs = enumerate(zip(expected, actual, strict=False))
    at = next((index for index, (one, other) in pairs if one != other), min(len(expected), len(actual)))
    found, wanted = (each[at : at + 8].hex(" ") or "nothing" for each in (actual, expected))
    return f"bytes differ at offset {at}: {found}, not {wanted}"


def _holds_map(message: Any) -> bool:
    return any(is_map(field) for field, _ in message.ListFields()) or any(map(_holds_map, children(message)))


def _differences(path: str, expected: Any, actual: Any) -> Iterator[str]:
    if isinstance(expected, Message) and isinstance(actual, Message):
        if write(expected, "binary") != write(actual, "binary"):
            wanted, found = _parts(expected), _parts(actual)
            for key in wanted | found:
                yield from _differences(path + key, wanted.get(key), found.get(key))
    elif repr(expected) != repr(actual):
        yield f"{path} is {_shown(actual)}, not {_shown(expected)}"


def _parts(message: Any) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    for field, value in message.ListFields():
        if is_map(field):
            parts |= {f".{field.name}[{key}]": value[key] for key in sorted(value)}
        elif isinstance(value, MutableSequence):
            parts |= {f".{field.name}[{index}]": element for index, element in enumerate(value)}
        else:
            parts[f".{field.name}"] = value
    return parts | {"'s unknown part": _unknown_fields(UnknownFieldSet(message))}


def _unknown_fields(fields: Any) -> list[Any]:
    in_order = sorted(fields, key=lambda field: (field.field_number, field.wire_type))
    return [
        (
            field.field_number,
            field.wire_type,
            _unknown_fields(field.data) if field.wire_type == _START_GROUP else field.data,
        )
        for field in in_order
    ]


def _shown(value: Any) -> str:
    return "absent" if value is None else "present" if isinstance(value, Message) else reprlib.repr(value)
