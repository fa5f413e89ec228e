"""The testee for bfckit's Python messages and Builders. It uses only the public API."""

import base64
import io
import json
import math
import struct
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import bfckit

LENGTH = struct.Struct("<I")
REFUSALS = {bfckit.InputError: "bytes", IndexError: "index", TypeError: "null", ValueError: "value"}
held: list[Any] = []


def message_class(full_name: str) -> Any:
    return getattr(bfckit, full_name.rpartition(".")[2])


def read(cls: Any, form: str, body: bytes) -> list[Any]:
    if form == "delimited":
        stream = io.BytesIO(body)
        return list(iter(lambda: cls.parse_delimited_from(stream), None))
    return [{"binary": cls.parse_from, "json": cls.parse_json, "text": cls.parse_text}[form](body)]


def write(message: Any, form: str, output: io.BytesIO) -> None:
    if form == "binary":
        message.write_to(output)
    elif form == "delimited":
        message.write_delimited_to(output)
    elif form == "fields":
        output.write(json.dumps(plain(message)).encode() + b"\n")
    else:
        output.write((message.to_json() if form == "json" else message.to_text()).encode())


def plain(value: Any) -> Any:
    """`to_json` refuses to drop unknown fields, and would not show what the accessors return."""
    if isinstance(value, (int, str)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if hasattr(value, "get_all_fields"):
        return {field.name: plain(inner) for field, inner in value.get_all_fields().items()}
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    return [plain(inner) for inner in value]


def convert(full_name: str, source: str, target: str, body: bytes) -> tuple[str, bytes]:
    try:
        messages = read(message_class(full_name), source, body)
    except bfckit.InputError as error:
        return "refused", str(error).encode()
    output = io.BytesIO()
    for message in messages:
        write(message, target, output)
    return "ok", output.getvalue()


def argument(word: str) -> Any:
    kind, _, text = word.partition(":")
    match kind:
        case "int" | "long":
            return int(text)
        case "float" | "double":
            return float(text)
        case "bool":
            return text == "true"
        case "string":
            return bytes.fromhex(text).decode()
        case "bytes":
            return bytes.fromhex(text)
        case "field":
            return text
        case "object":
            return held[int(text)]
        case "message":
            full_name, _, content = text.partition("=")
            return message_class(full_name).parse_from(bytes.fromhex(content))
        case "list":
            return [argument(part) for part in text.split(",")]
        case "map":
            parts = argument(f"list:{text}")
            return dict(zip(parts[::2], parts[1::2], strict=True))
    return {"null": None}[word]


def call(receiver: Any, method: str, words: Sequence[str]) -> tuple[str, bytes]:
    if method == "show":
        message = receiver.build() if hasattr(receiver, "build") else receiver
        return "ok", f"message:{message.get_descriptor().full_name}={message.to_bytes().hex()}".encode()
    arguments = [argument(word) for word in words]
    try:
        result = getattr(receiver, method)(*arguments)
    except tuple(REFUSALS) as error:
        return f"refused {REFUSALS[type(error)]}", str(error).encode()
    if result is receiver:
        return "ok", b"self"
    if isinstance(result, int):
        return "ok", f"{type(result).__name__}:{json.dumps(result)}".encode()
    held.append(result)
    return "ok", f"object:{len(held) - 1}".encode()


def answer(words: Sequence[str], body: bytes) -> tuple[str, bytes]:
    match words:
        case ["features"]:
            return "ok", b"binary fields delimited json text builders"
        case ["convert", full_name, source, target]:
            return convert(full_name, source, target, body)
        case ["start", full_name]:
            held[:] = [message_class(full_name).new_builder()]
            return "ok", b"object:0"
        case ["call", number, method, *arguments]:
            return call(held[int(number)], method, arguments)
    raise ValueError(f"unknown request: {words}")


def main() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    while prefix := requests.read(LENGTH.size):
        line, _, body = requests.read(*LENGTH.unpack(prefix)).partition(b"\n")
        status, output = answer(line.decode().split(), body)
        frame = status.encode() + b"\n" + output
        replies.write(LENGTH.pack(len(frame)) + frame)
        replies.flush()


if __name__ == "__main__":
    main()
