"""A message in protobuf's text format or in JSON."""

from collections.abc import Iterator
from typing import Any


def text_blocks(message: Any) -> Iterator[bytes]:
    known = message.to_protobuf()
    known.DiscardUnknownFields()
    # `str` is the runtime's own printer, in C. It would skip an unknown field, which `to_text` refuses.
    is_whole = known.ByteSize() == message.get_serialized_size()
    yield (str(known) if is_whole else message.to_text()).encode()


def json_blocks(message: Any) -> Iterator[bytes]:
    yield message.to_json().encode()
    yield b"\n"
