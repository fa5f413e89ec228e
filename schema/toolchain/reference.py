"""Writes docs/schema.md from the .proto files and their comments."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

from .programs import ROOT, SCHEMA, run

# The field numbers and indexes that lead from a file's descriptor to a declaration.
Location = tuple[int, ...]

_INTRODUCTION = """\
<!-- Generated from schema/proto by `nox -s generate`. Do not edit. -->

# Schema reference

This page is generated from the `.proto` files in `schema/proto`. The packages `bfckit.memory.v1` and
`bfckit.profile.v1` have TensorFlow's field names, numbers and types. `bfckit.report.v1` is what `--json`
prints. Use the messages [in Python](builders.md), or [in Java, Go and TypeScript](bindings.md).

An `optional` field or a member of a `oneof` can be absent. Any other scalar reads as zero, false or empty
when it was not written."""


def generate() -> None:
    image = run("buf", "build", SCHEMA / "proto", "--as-file-descriptor-set", "--output", "-")
    page = render(FileDescriptorSet.FromString(image).file)
    (ROOT / "docs" / "schema.md").write_text(page, encoding="utf-8", newline="\n")


def render(files: Sequence[FileDescriptorProto]) -> str:
    blocks = [_INTRODUCTION]
    ordered = sorted(files, key=lambda file: (file.package, file.name))
    for package, members in groupby(ordered, key=lambda file: file.package):
        blocks.append(f"## {package}")
        for file in members:
            blocks.extend(_FileSections(file).blocks())
    return "\n\n".join(filter(None, blocks)) + "\n"


class _FileSections:
    def __init__(self, file: FileDescriptorProto) -> None:
        self._file = file
        self._spans = {tuple(span.path): span for span in file.source_code_info.location}

    def blocks(self) -> Iterator[str]:
        file = self._file
        for index, message in enumerate(file.message_type):
            yield from self._message(message, "", (file.MESSAGE_TYPE_FIELD_NUMBER, index))
        for index, enum in enumerate(file.enum_type):
            yield from self._enum(enum, "", (file.ENUM_TYPE_FIELD_NUMBER, index))

    def _message(self, message: DescriptorProto, scope: str, at: Location) -> Iterator[str]:
        name = scope + message.name
        yield from self._heading(name, at)
        rows = [
            [
                f"`{field.name}`",
                str(field.number),
                self._declared_type(field, message),
                self._comment(*at, message.FIELD_FIELD_NUMBER, index),
            ]
            for index, field in enumerate(message.field)
        ]
        yield _table(["Field", "Number", "Type", "Meaning"], rows)
        for index, oneof in enumerate(message.oneof_decl):
            if comment := self._comment(*at, message.ONEOF_DECL_FIELD_NUMBER, index):
                yield f"Oneof `{oneof.name}`: {comment}"
        for index, nested in enumerate(message.nested_type):
            if not nested.options.map_entry:
                yield from self._message(nested, f"{name}.", (*at, message.NESTED_TYPE_FIELD_NUMBER, index))
        for index, enum in enumerate(message.enum_type):
            yield from self._enum(enum, f"{name}.", (*at, message.ENUM_TYPE_FIELD_NUMBER, index))

    def _enum(self, enum: EnumDescriptorProto, scope: str, at: Location) -> Iterator[str]:
        yield from self._heading(scope + enum.name, at)
        rows = [
            [f"`{value.name}`", str(value.number), self._comment(*at, enum.VALUE_FIELD_NUMBER, index)]
            for index, value in enumerate(enum.value)
        ]
        yield _table(["Value", "Number", "Meaning"], rows)

    def _heading(self, name: str, at: Location) -> list[str]:
        return [f'### <a id="{self._file.package}.{name}"></a>{name}', self._comment(*at)]

    def _declared_type(self, field: FieldDescriptorProto, message: DescriptorProto) -> str:
        for entry in message.nested_type:
            if entry.options.map_entry and field.type_name.endswith(f".{message.name}.{entry.name}"):
                key, value = map(self._element_type, entry.field)
                return f"map of {key} to {value}"
        element = self._element_type(field)
        if field.label == field.LABEL_REPEATED:
            return f"repeated {element}"
        if field.proto3_optional:
            return f"optional {element}"
        if field.HasField("oneof_index"):
            return f"{element}, in oneof `{message.oneof_decl[field.oneof_index].name}`"
        return element

    def _element_type(self, field: FieldDescriptorProto) -> str:
        if full_name := field.type_name.removeprefix("."):
            return f"[{full_name.removeprefix(self._file.package + '.')}](#{full_name})"
        return field.Type.Name(field.type).removeprefix("TYPE_").lower()

    def _comment(self, *at: int) -> str:
        """A comment is plain text: keep it on one line, and keep Markdown from reading marks in it."""
        span = self._spans.get(at)
        words = (span.leading_comments or span.trailing_comments).split() if span else []
        return re.sub(r"[\\|*\[\]]|\b_", r"\\\g<0>", html.escape(" ".join(words), quote=False))


def _table(header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
