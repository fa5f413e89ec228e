"""Checks that turn an argument into the value to store, or raise an error that names the field."""

from __future__ import annotations

import enum
import numbers
import reprlib
import struct
from collections.abc import Callable
from functools import partial
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

Check = Callable[[Any], Any]

INTEGER_RANGES = {
    FieldDescriptor.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    FieldDescriptor.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT32: (0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_UINT64: (0, 2**64 - 1),
}
_REAL_FORMATS = {
    FieldDescriptor.CPPTYPE_FLOAT: struct.Struct("<f"),
    FieldDescriptor.CPPTYPE_DOUBLE: struct.Struct("<d"),
}


def wrong_type(label: str, expected: str, value: object) -> TypeError:
    found = "None" if value is None else type(value).__qualname__
    return TypeError(f"{label} takes {expected}, not {found}")


def scalar_check(label: str, descriptor: Any) -> Check:
    """Returns the check for a field that holds numbers, bools, text or bytes."""
    if descriptor.cpp_type in INTEGER_RANGES:
        return partial(_check_integer, label, *INTEGER_RANGES[descriptor.cpp_type])
    if descriptor.cpp_type in _REAL_FORMATS:
        return partial(_check_real, label, _REAL_FORMATS[descriptor.cpp_type])
    if descriptor.type == FieldDescriptor.TYPE_BOOL:
        return partial(_check_bool, label)
    return partial(_check_text if descriptor.type == FieldDescriptor.TYPE_STRING else check_bytes, label)


def _to_int(label: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise wrong_type(label, "an int", value)
    return int(value)


def _check_integer(label: str, lowest: int, highest: int, value: Any) -> int:
    number = value if type(value) is int else _to_int(label, value)
    if not lowest <= number <= highest:
        shown = number if number.bit_length() <= 128 else f"a number of {number.bit_length()} bits"
        raise ValueError(f"{label} takes {lowest} to {highest}, not {shown}")
    return number


def _check_real(label: str, layout: struct.Struct, value: Any) -> Any:
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, numbers.Real)):
        raise wrong_type(label, "a float", value)
    try:
        return layout.unpack(layout.pack(float(value)))[0]
    except OverflowError:
        raise ValueError(f"{label} takes a {layout.size * 8}-bit float: the value is too large") from None


def _check_bool(label: str, value: Any) -> bool:
    # NumPy's bool is no subclass of Python's, and belongs to no abstract type.
    if type(value).__name__ not in ("bool", "bool_"):
        raise wrong_type(label, "a bool", value)
    return bool(value)


def _check_text(label: str, value: Any) -> str:
    if not isinstance(value, str):
        raise wrong_type(label, "a str", value)
    try:
        return value.encode().decode()
    except UnicodeEncodeError as error:
        raise ValueError(f"{label} takes valid Unicode: a lone surrogate is at {error.start}") from None


def check_bytes(label: str, value: Any) -> bytes:
    if not isinstance(value, (bytes, bytearray, memoryview)):
        raise wrong_type(label, "bytes", value)
    return bytes(value)


def check_utf8(label: str, value: Any) -> str:
    try:
        return check_bytes(label, value).decode()
    except UnicodeDecodeError as error:
        raise ValueError(f"{label} takes valid UTF-8: byte {error.start} is not") from None


def check_enum(label: str, enum_class: Any, value: Any) -> Any:
    if type(value) is enum_class:
        return value
    if isinstance(value, (bool, enum.Enum)) or not isinstance(value, numbers.Integral):
        raise wrong_type(label, enum_class.__qualname__, value)
    if value not in enum_class.__members__.values():
        raise ValueError(f"{label} takes {enum_class.__qualname__}, which has no value {reprlib.repr(value)}")
    return enum_class(int(value))


def check_message(label: str, message_class: Any, value: Any) -> Any:
    """A builder is built on the spot, as in Java: later changes to it do not reach the field."""
    if type(value) is message_class:
        return value
    if type(value) is message_class.Builder:
        return value.build()
    raise wrong_type(label, f"{message_class.__qualname__} or its Builder", value)


def check_index(label: str, index: Any, end: int) -> int:
    """As in Java, a negative index is out of range."""
    position = index if type(index) is int else _to_int(f"an index of {label}", index)
    if not 0 <= position < end:
        raise IndexError(f"index {position} is out of range for {label}")
    return position
