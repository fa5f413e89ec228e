"""Writes a package's run-time module: its descriptors and declarations, which the runtime completes."""

import textwrap

from . import layout
from .layout import bracketed, docstring, indent, literal, separated
from .model import Enum, Field, Message, Package

_HEX_DIGITS_PER_LINE = 100


def write_module(package: Package) -> str:
    imports = layout.sibling_imports(package.imports)
    # The other modules load the descriptors and classes that ours refer to.
    imports[1:] = [f"{line}  # noqa: F401" for line in imports[1:]]
    preamble = [
        docstring(0, f"The messages of {package.name}. The stub beside this file lists their accessors."),
        imports,
        layout.exports(package.exports()),
        *(_descriptor(descriptor) for descriptor in package.descriptors),
    ]
    blocks = [
        separated(preamble),
        *(_enum(0, enum) for enum in package.enums),
        *(_message(0, message) for message in package.messages),
        [line for message in package.all_messages() for line in _completion(message)],
    ]
    return "\n".join(separated(blocks, 2)) + "\n"


def _descriptor(descriptor: bytes) -> list[str]:
    lines = textwrap.wrap(descriptor.hex(), _HEX_DIGITS_PER_LINE)
    return bracketed(0, "_runtime.add_file(", [literal(line) for line in lines], ")")


def _named(depth: int, full_name: str) -> list[str]:
    return bracketed(depth, "@_runtime.named(", [literal(full_name)], ")")


def _enum(depth: int, enum: Enum) -> list[str]:
    return _named(depth, enum.full_name) + layout.enum_class(depth, enum)


def _message(depth: int, message: Message) -> list[str]:
    inner = depth + 1
    body = [
        docstring(inner, message.comment),
        [indent(inner, "__slots__ = ()")],
        *(_enum(inner, enum) for enum in message.enums),
        *(layout.enum_class(inner, oneof.cases) for oneof in message.oneofs),
        *(_message(inner, nested) for nested in message.messages),
        [line for field in message.fields for line in _field(inner, field)],
    ]
    header = indent(depth, f"class {message.name}(_runtime.Message):")
    return [*_named(depth, message.full_name), header, *separated(body)]


def _field(depth: int, field: Field) -> list[str]:
    arguments = [literal(text) for text in (field.name, *layout.wrapped(depth + 1, field.comment))]
    if field.stem != field.name:
        arguments.append(f"stem={literal(field.stem)}")
    if field.optional:
        arguments.append("optional=True")
    return bracketed(depth, f"{field.attribute} = _runtime.{field.shape}(", arguments, ")")


def _completion(message: Message) -> list[str]:
    oneofs = [
        f"({literal(oneof.name)}, {literal(oneof.stem)}, {message.path}.{oneof.cases.name})"
        for oneof in message.oneofs
    ]
    return bracketed(0, f"{message.path}OrBuilder = _runtime.complete(", [message.path, *oneofs], ")")
