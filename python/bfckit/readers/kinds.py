"""Tells what a file is from its first bytes."""

import re
from enum import Enum
from typing import TYPE_CHECKING

from bfckit._core.errors import InputError

if TYPE_CHECKING:
    from bfckit.readers.source import Input

_FIELDS_TO_TRY = 64
_BINARY = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_ARCHIVE = re.compile(rb"PK\x03\x04|.{257}ustar", re.DOTALL)


class Kind(Enum):
    DUMP = "a memory dump"
    PROFILE = "a profile"
    RUN_METADATA = "a RunMetadata"
    TEXT = "text"
    ARCHIVE = "a zip or tar archive that must be unpacked first"
    FRAGMENT = "too little of a protobuf message to tell which"
    OTHER = "something else"


def kind_of(file: "Input", *wanted: Kind) -> Kind:
    """Return the kind of a file, which must be one of those wanted."""
    kind = file.declared_kind or identify(file.head)
    if kind in wanted:
        return kind
    # A RunMetadata is taken wherever a profile is, and counts as one here.
    named = [other for other in wanted if other is not Kind.RUN_METADATA]
    description = " or ".join("a log" if other is Kind.TEXT else other.value for other in named)
    if kind is Kind.FRAGMENT:
        raise InputError(f"is cut short at byte {len(file.head):,}, or is not {description}")
    raise InputError(f"is not {description}" if kind is Kind.OTHER else f"is {kind.value}, not {description}")


def identify(head: bytes) -> Kind:
    """Protobuf files have no signature, so each is known by the shape of a part that only it has."""
    if head.startswith(_UTF16_MARKS) or not _BINARY.search(head[:4096]):
        return Kind.TEXT
    if _ARCHIVE.match(head):
        return Kind.ARCHIVE
    from bfckit._core.wire import first_fields  # loads NumPy, which most logs do not need

    for number, value in first_fields(head, _FIELDS_TO_TRY):
        kind = _kind_with_part(
            number, first_fields(value, _FIELDS_TO_TRY) if isinstance(value, bytes) else []
        )
        if kind is not None:
            return kind
    if _is_mostly_text(head):
        return Kind.TEXT
    return Kind.FRAGMENT if len(head) < 256 and head.startswith(b"\n") else Kind.OTHER


def _is_mostly_text(head: bytes) -> bool:
    """A log may have a few control characters, and zeros where it was truncated while in use."""
    sample = head.lstrip(b"\0")[:4096]
    return len(_BINARY.findall(sample)) < len(sample) // 64


def _kind_with_part(number: int, part: list[tuple[int, int | bytes]]) -> Kind | None:
    numbers = {inner for inner, value in part if isinstance(value, int)}
    strings = {inner: value for inner, value in part if isinstance(value, bytes)}
    is_bin_summary = number == 2 and numbers and max(numbers) <= 5 and not strings
    is_chunk = number == 3 and 2 in numbers and not strings.keys() & {1, 2, 3, 4}
    if is_bin_summary or is_chunk:
        return Kind.DUMP
    if number == 1 and _is_device(strings.get(1, b"")):
        return Kind.RUN_METADATA
    is_plane = number == 1 and 1 not in strings and not numbers & {2, 3, 4, 5, 6}
    if is_plane and (_is_name(strings.get(2, b"")) or 3 in strings):
        return Kind.PROFILE
    return None


def _is_device(part: bytes) -> bool:
    from bfckit._core.wire import first_fields

    return any(
        number == 1 and isinstance(name, bytes) and name[:1] == b"/" for number, name in first_fields(part, 1)
    )


def _is_name(text: bytes) -> bool:
    return bool(text) and not _BINARY.search(text)
