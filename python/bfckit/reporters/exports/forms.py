"""A message in protobuf's text format or in JSON."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from google.protobuf import json_format

_PIECES_IN_A_BLOCK = 1 << 16


def text_blocks(message: Any) -> Iterator[bytes]:
    # `str` is the runtime's own printer, in C.
    yield str(_protobuf_of(message, message.to_text)).encode()


def json_blocks(message: Any) -> Iterator[bytes]:
    """What `to_json` gives, which would hold millions of small strings at once."""
    fields = json_format.MessageToDict(
        _protobuf_of(message, message.to_json), preserving_proto_field_name=True
    )
    pieces = json.JSONEncoder(indent=2).iterencode(fields)
    while block := "".join(islice(pieces, _PIECES_IN_A_BLOCK)):
        yield block.encode()
    yield b"\n"


def _protobuf_of(message: Any, refuse: Any) -> Any:
    """Protobuf's printers would skip an unknown field, which the message's own method names in an error."""
    known = message.to_protobuf()
    known.DiscardUnknownFields()
    if known.ByteSize() != message.get_serialized_size():
        refuse()
    return known
