"""Writes a package's run-time module: its descriptors and declarations, which the runtime completes."""

import textwrap

from . import layout
from .layout import bracketed, docstring, indent, literal, separated
from .model import Enum, Field, Message, Options, Package

_HEX_DIGITS_PER_LINE = 100


def write_module(package: Package, options: Options) -> str:
    # The other modules load the descriptors and classes that ours refer to.
    imports = layout.generated_imports(options.runtime_from, package.imports, "  # noqa: F401")
    preamble = [
        docstring(0, f"The messages of {package.name}. The stub beside this file lists their accessors."),
        imports,
        layout.exports(package.exports()),
        *(_descriptor(descriptor) for descriptor in package.descriptors),
    ]
    blocks = [
        separated(preamble),
        *(_enum(0, enum, options) for enum in package.enums),
        *(_message(0, message, options) for message in package.messages),
        [line for message in package.all_messages() for line in _completion(message)],
    ]
    return "\n".join(separated(blocks, 2)) + "\n"


def _descriptor(descriptor: bytes) -> list[str]:
    lines = textwrap.wrap(descriptor.hex(), _HEX_DIGITS_PER_LINE)
    return bracketed(0, "_runtime.add_file(", [literal(line) for line in lines], ")")


def _named(depth: int, full_name: str, options: Options) -> list[str]:
    arguments = [literal(name) for name in (full_name, options.public_module) if name]
    return bracketed(depth, "@_runtime.named(", arguments, ")")


def _enum(depth: int, enum: Enum, options: Options) -> list[str]:
    return _named(depth, enum.full_name, options) + layout.enum_class(depth, enum)


def _message(depth: int, message: Message, options: Options) -> list[str]:
    inner = depth + 1
    body = [
        docstring(inner, message.comment),
        [indent(inner, "__slots__ = ()")],
        *(_enum(inner, enum, options) for enum in message.enums),
        *(layout.enum_class(inner, oneof.cases) for oneof in message.oneofs),
        *(_message(inner, nested, options) for nested in message.messages),
        [line for field in message.fields for line in _field(inner, field)],
    ]
    header = indent(depth, f"class {message.name}(_runtime.Message):")
    return [*_named(depth, message.full_name, options), header, *separated(body)]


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
