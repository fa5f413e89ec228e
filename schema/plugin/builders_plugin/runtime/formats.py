"""Text format and JSON. Protobuf's modules for them are slow to import, so this one loads on first use."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

from google.protobuf import json_format, text_format

from .checks import wrong_type
from .errors import InputError
from .walks import unknown_field_places
from .wire import copy_of

# Protobuf's parsers raise plain errors too, for input such as a lone surrogate or deep nesting.
_PARSE_ERRORS = (json_format.Error, text_format.Error, ValueError, TypeError, OverflowError, RecursionError)
_LONGEST_REASON = 300


def to_text(pb: Any) -> str:
    _refuse_unknown_fields(pb, "text format")
    return text_format.MessageToString(pb, as_utf8=True)


def to_json(pb: Any, indent: int | None) -> str:
    _refuse_unknown_fields(pb, "JSON")
    return json_format.MessageToJson(pb, preserving_proto_field_name=True, indent=indent)


def parse_text(pb: Any, text: str | bytes) -> Any:
    return _parse(text_format.Parse, "text format", pb, text)


def parse_json(pb: Any, text: str | bytes) -> Any:
    return _parse(_parse_json_object, "JSON", pb, text)


def _parse_json_object(text: str, pb: Any) -> None:
    # Protobuf would read `[]` and `""` as an empty message.
    if not text.lstrip().startswith("{"):
        raise ValueError("it does not start with '{'")
    with warnings.catch_warnings():
        # Protobuf reads both Base64 alphabets with the URL-safe decoder, of which Python 3.15 warns.
        warnings.filterwarnings("ignore", "invalid character .* in URL-safe Base64", FutureWarning)
        json_format.Parse(text, pb)


def _parse(parser: Callable[[str, Any], object], form: str, pb: Any, text: str | bytes) -> Any:
    name = pb.DESCRIPTOR.name
    if not isinstance(text, (str, bytes)):
        raise wrong_type(f"parsing a {name} in {form}", "str or bytes", text)
    try:
        parser((text if isinstance(text, str) else text.decode()).removeprefix("\ufeff"), pb)
    except _PARSE_ERRORS as error:
        # The reason may quote a line of the input, whatever its length and content.
        reason = str(error).partition("\n")[0][:_LONGEST_REASON]
        printable = "".join(character if character.isprintable() else "?" for character in reason)
        raise InputError(f"not a valid {name} in {form}: {printable}") from error
    return pb


def _refuse_unknown_fields(pb: Any, form: str) -> None:
    known = copy_of(pb)
    known.DiscardUnknownFields()
    if known.ByteSize() != pb.ByteSize():
        place = next(unknown_field_places(pb, pb.DESCRIPTOR.name))
        raise InputError(f"{form} would drop {place}, which the schema does not name; only bytes keep it")
