"""Bytes and streams of bytes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from .checks import wrong_type
from .errors import InputError

if TYPE_CHECKING:
    from _typeshed import SupportsRead

Source: TypeAlias = "bytes | bytearray | memoryview | SupportsRead[bytes]"

# Protobuf's pure-Python backend lets the second one through.
DECODE_ERRORS = (DecodeError, UnicodeDecodeError)
_LARGEST_MESSAGE = 2**31 - 1
_READ_BLOCK = 1 << 20


def undecodable(name: str) -> Exception:
    return InputError(f"not a valid {name}: the bytes are cut short, damaged or of another format")


def read_all(label: str, source: Any) -> bytes:
    data = source.read() if hasattr(source, "read") else source
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise wrong_type(label, "bytes or a binary stream", data)
    return bytes(data)


def merge_bytes(pb: Any, data: bytes) -> Any:
    try:
        pb.MergeFromString(data)
    except DECODE_ERRORS as error:
        raise undecodable(pb.DESCRIPTOR.name) from error
    return pb


def copy_of(pb: Any) -> Any:
    copy = type(pb)()
    copy.CopyFrom(pb)
    return copy


def unknown_bytes(pb: Any) -> bytes:
    if not len(UnknownFieldSet(pb)):
        return b""
    rest = copy_of(pb)
    for field in pb.DESCRIPTOR.fields:
        rest.ClearField(field.name)
    return bytes(rest.SerializeToString())


def with_length(data: bytes) -> bytes:
    prefix, length = bytearray(), len(data)
    while length > 0x7F:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes((*prefix, length)) + data


def read_delimited(name: str, stream: SupportsRead[bytes]) -> bytes | None:
    """Reads one message's bytes and no more. Returns None if the stream ends before they begin."""
    length = _read_length(name, stream)
    if length is None:
        return None
    # Reading in blocks keeps a damaged length from reserving memory that the stream cannot fill.
    data = bytearray()
    while len(data) < length:
        block = stream.read(min(length - len(data), _READ_BLOCK))
        if not block:
            raise InputError(f"the stream ends after {len(data)} of the {length} bytes of a {name}")
        data += block
    return bytes(data)


def _read_length(name: str, stream: SupportsRead[bytes]) -> int | None:
    length = 0
    for shift in range(0, 70, 7):
        byte = read_all(f"a delimited {name}", stream.read(1))
        if not byte:
            if shift == 0:
                return None
            raise InputError(f"the stream ends inside the length of a {name}")
        length |= (byte[0] & 0x7F) << shift
        if length > _LARGEST_MESSAGE:
            break
        if byte[0] < 0x80:
            return length
    raise InputError(f"not a delimited {name}: its length is damaged or above protobuf's limit of 2 GiB")
