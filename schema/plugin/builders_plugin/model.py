"""The schema as the writers see it: Python names, with every reference resolved."""

from dataclasses import dataclass, field
from typing import Literal


class SchemaError(Exception):
    """The schema or the options ask for something that the plugin cannot write."""


@dataclass(frozen=True)
class Options:
    """What `opt` in buf.gen.yaml can set. Each value is a dotted Python name."""

    # The module that exports the generated classes, for pickle and repr.
    public_module: str = ""
    # The class to raise for bad bytes, text or JSON.
    input_error: str = "builtins.ValueError"
    # An earlier output to take the runtime from, in place of writing another copy.
    runtime_from: str = ""


@dataclass(frozen=True)
class Type:
    """The type of one element: a builtin, or a generated class with its path inside `module`."""

    kind: Literal["scalar", "enum", "message"]
    path: str
    module: str = ""


@dataclass
class Field:
    name: str
    number: int
    comment: str
    shape: Literal["Singular", "Repeated", "Map"]
    element: Type
    key: Type | None
    optional: bool
    attribute: str = ""
    stem: str = ""


@dataclass
class Enum:
    name: str
    full_name: str
    comment: str
    values: list[tuple[str, int, str]]


@dataclass
class Oneof:
    name: str
    cases: Enum
    stem: str = ""


@dataclass
class Message:
    name: str
    full_name: str
    path: str
    comment: str
    fields: list[Field]
    oneofs: list[Oneof]
    enums: list[Enum]
    messages: list["Message"]

    def walk(self) -> list["Message"]:
        """This message and all that are declared within it."""
        return [self, *(inner for message in self.messages for inner in message.walk())]


@dataclass
class Package:
    """One proto package, which becomes one Python module."""

    name: str
    module: str
    descriptors: list[bytes] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    enums: list[Enum] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)

    def all_messages(self) -> list[Message]:
        return [inner for message in self.messages for inner in message.walk()]

    def exports(self) -> list[str]:
        names = [message.name + suffix for message in self.messages for suffix in ("", "OrBuilder")]
        return names + [enum.name for enum in self.enums]
