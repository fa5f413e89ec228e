"""Writes a package's stub: every accessor with its types and the schema's comments."""

from collections.abc import Iterator

from . import layout
from .accessors import ONEOF_ACCESSORS, Accessor, accessors_of
from .layout import bracketed, docstring, indent, separated
from .model import Field, Message, Options, Package, Type

_BUILTINS = ("bool", "bytes", "float", "int", "property", "str")
_ATTRIBUTE_TYPES = {"Singular": "{T}", "Repeated": "Sequence[{T}]", "Map": "Mapping[{K}, {T}]"}


def write_stub(package: Package, options: Options) -> str:
    return _StubWriter(package).write(options)


class _StubWriter:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._fields = [field for message in package.all_messages() for field in message.fields]
        self._hidden = {field.attribute for field in self._fields}.intersection(_BUILTINS)
        self._builtins = {name: f"builtins.{name}" if name in self._hidden else name for name in _BUILTINS}

    def write(self, options: Options) -> str:
        package = self._package
        body = separated(
            [
                *(layout.enum_class(0, enum) for enum in package.enums),
                *(self._message(0, message) for message in package.messages),
            ]
        )
        modules = {field.element.module for field in self._fields} - {"", package.module}
        blocks = [
            docstring(0, f"The messages of {package.name}."),
            self._standard_imports("\n".join(body)),
            layout.generated_imports(options.runtime_from, modules),
            layout.exports(package.exports()),
            body,
        ]
        return "\n".join(separated(blocks)) + "\n"

    def _standard_imports(self, body: str) -> list[str]:
        uses = {
            "collections.abc": {
                "Iterable": ": Iterable[",
                "Mapping": "> Mapping[",
                "Sequence": "> Sequence[",
            },
            "typing": {"Protocol": " Protocol", "overload": "@overload", "runtime_checkable": "@runtime_"},
        }
        lines = ["import builtins"] if "builtins." in body else []
        for module, marks in uses.items():
            if names := [name for name, mark in marks.items() if mark in body]:
                lines.append(f"from {module} import {', '.join(names)}")
        return lines

    def _message(self, depth: int, message: Message) -> list[str]:
        name, path, inner = message.name, message.path, depth + 1
        default = Accessor("get_default_instance_for_type", (), path, "Returns the empty message.")
        protocol = [
            docstring(inner, f"What can be read from both a {name} and its Builder."),
            _method(inner, default, {}, ""),
            *(self._attribute(inner, message, field) for field in message.fields),
            *self._methods(inner, message, on_builder=False),
        ]
        builder = [
            docstring(inner + 1, f"Builds a {name}."),
            *self._methods(inner + 1, message, on_builder=True),
        ]
        body = [
            docstring(inner, message.comment),
            *(layout.enum_class(inner, enum) for enum in message.enums),
            *(layout.enum_class(inner, oneof.cases) for oneof in message.oneofs),
            *(self._message(inner, nested) for nested in message.messages),
            _class(inner, "Builder", [f"_runtime.Builder[{path}]", f"{path}OrBuilder"], builder),
        ]
        return [
            indent(depth, "@runtime_checkable"),
            *_class(depth, f"{name}OrBuilder", ["_runtime.MessageOrBuilder", "Protocol"], protocol),
            "",
            *_class(depth, name, [f"_runtime.Message[{path}.Builder]", f"{path}OrBuilder"], body),
        ]

    def _attribute(self, depth: int, message: Message, field: Field) -> list[str]:
        returns = "{T} | None" if field.optional else _ATTRIBUTE_TYPES[field.shape]
        getter = Accessor(field.attribute, (), returns, "")
        decorator = indent(depth, f"@{self._builtins['property']}")
        return [decorator, *_method(depth, getter, self._words(message, field), field.comment)]

    def _methods(self, depth: int, message: Message, *, on_builder: bool) -> Iterator[list[str]]:
        members = [
            (accessors_of(field), self._words(message, field), field.comment) for field in message.fields
        ]
        for oneof in message.oneofs:
            cases = f"{message.path}.{oneof.cases.name}"
            words = {"f": oneof.stem, "name": oneof.name, "T": cases, "B": f"{message.path}.Builder"}
            members.append((ONEOF_ACCESSORS, words, oneof.cases.comment))
        for accessors, words, comment in members:
            names = [accessor.name for accessor in accessors]
            for accessor in accessors:
                if accessor.on_builder == on_builder:
                    decorators = [indent(depth, "@overload")] if names.count(accessor.name) > 1 else []
                    yield decorators + _method(depth, accessor, words, comment)

    def _words(self, message: Message, field: Field) -> dict[str, str]:
        element = self._type(field.element)
        return self._builtins | {
            "f": field.stem,
            "name": field.name,
            "T": element,
            "In": f"{element} | {element}.Builder" if field.element.kind == "message" else element,
            "K": self._type(field.key) if field.key else "",
            "B": f"{message.path}.Builder",
        }

    def _type(self, element: Type) -> str:
        if element.kind == "scalar":
            return self._builtins[element.path]
        return element.path if element.module == self._package.module else f"_{element.module}.{element.path}"


def _class(depth: int, name: str, bases: list[str], body: list[list[str]]) -> list[str]:
    return bracketed(depth, f"class {name}(", bases, "):") + separated(body)


def _method(depth: int, accessor: Accessor, words: dict[str, str], comment: str) -> list[str]:
    parameters = ["self", *(parameter.format_map(words) for parameter in accessor.parameters)]
    name, returns = accessor.name.format_map(words), accessor.returns.format_map(words)
    signature = bracketed(depth, f"def {name}(", parameters, f") -> {returns}:")
    return signature + docstring(depth + 1, accessor.summary.format_map(words), comment)
