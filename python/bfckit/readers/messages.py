"""Any of bfckit's messages, from its binary form, text format or JSON."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from bfckit._core.errors import InputError, OptionError
from bfckit._generated import memory_v1, profile_v1, report_v1
from bfckit.readers import limits
from bfckit.readers.kinds import Kind, identify, kind_of
from bfckit.readers.logs.reader import as_utf8
from bfckit.readers.printed_text import parse_printed
from bfckit.readers.source import Input

_CLASSES: dict[str, Any] = {
    name: getattr(module, name)
    for module in (memory_v1, profile_v1, report_v1)
    for name in module.__all__
    if hasattr(getattr(module, name), "parse_from")
}
_BY_KIND = {Kind.DUMP: "MemoryDump", Kind.PROFILE: "XSpace", Kind.RUN_METADATA: "RunMetadata"}
# The messages that make a whole file. No two of them have a field of the same name.
_BY_FIELD = {
    spelling: name
    for name in (*_BY_KIND.values(), "Report")
    for field in _CLASSES[name].get_descriptor().fields
    for spelling in (field.name, field.json_name)
}
_JSON_START = re.compile(rb'\s*\{\s*(?:"(\w*)|\})')
# A log may start with `usage: train.py`, so a value must follow the name.
_TEXT_START = re.compile(rb"""(?:\s|#[^\n]*\n)*(\w+)\s*(?:[{<]|:\s*[-{<\["'0-9])""")
NAME_IT = "name its message with --message"


def message_class(name: str) -> Any:
    if name not in _CLASSES:
        raise OptionError(f"there is no message named {name!r}; choose one of {', '.join(sorted(_CLASSES))}")
    return _CLASSES[name]


def message_in(file: Input, name: str | None) -> Any:
    """Return the message in a file, or `None` if it holds other text, such as a log.

    Args:
        name: The message's name. Without it, the content must show which of the four whole ones it is.
    """
    try:
        return _message_in(file, name)
    except InputError as error:
        # The parsers say "not a valid ...", and the file's name goes before that.
        raise InputError(re.sub(r"^not ", "is not ", str(error))) from None


def _message_in(file: Input, name: str | None) -> Any:
    is_text = file.declared_kind is None and identify(file.head) is Kind.TEXT
    if not is_text:
        return message_class(name or _BY_KIND[binary_kind(file)]).parse_from(file.read_all().tobytes())
    head = _whole_text([file.head])
    json_start = _JSON_START.match(head)
    start = json_start or _TEXT_START.match(head)
    if name and not start:
        return _short_binary_or_text(file, name)
    name = name or (start and _BY_FIELD.get((start[1] or b"").decode())) or None
    if name is None:
        return None
    cls, text = message_class(name), _whole_text(file.blocks(limits.MOST_BYTES))
    return cls.parse_json(text) if json_start else parse_printed(cls, text) or cls.parse_text(text)


def binary_kind(file: Input) -> Kind:
    try:
        return kind_of(file, *_BY_KIND)
    except InputError as error:
        is_archive = identify(file.head) is Kind.ARCHIVE
        raise error if is_archive else InputError(f"{error}; if it is whole, {NAME_IT}") from None


def _short_binary_or_text(file: Input, name: str) -> Any:
    """The bytes of a small message may all be printable, and a text may be blank or all comments."""
    data = file.read_all().tobytes()
    try:
        return message_class(name).parse_text(_whole_text([data]))
    except InputError:
        with suppress(InputError):
            message = message_class(name).parse_from(data)
            if not message.get_unknown_fields():
                return message
        raise


def _whole_text(blocks: Iterable[bytes]) -> bytes:
    return b"".join(as_utf8(blocks))
