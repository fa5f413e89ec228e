"""Chooses Python names that clash with no keyword and with no other member."""

import keyword
from collections.abc import Iterable

from . import runtime
from .accessors import ONEOF_ACCESSORS, accessors_of
from .model import Message, SchemaError

_BASE_MEMBERS = {*dir(runtime.Message), *dir(runtime.Builder), "Builder"}
# Stubs use these names inside class bodies, where an attribute would hide them.
_STUB_WORDS = {"builtins", "overload"}
_STUB_CLASSES = {"Builder", "Iterable", "Mapping", "Protocol", "Sequence"}


def module_name(package: str) -> str:
    """`bfckit.memory.v1` becomes `memory_v1`."""
    if not package:
        raise SchemaError("every file needs a package")
    return "_".join(package.split(".")[-2:])


def class_name(name: str) -> str:
    if keyword.iskeyword(name) or name in _STUB_CLASSES or name.endswith("OrBuilder"):
        raise SchemaError(f"a message or enum cannot be named {name}: the generated code needs that name")
    return name


def member_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def assign_names(message: Message) -> None:
    """Appends underscores to a name until it is free.

    Lower field numbers choose first, so that a field added later renames no accessor already in use.
    """
    taken = _BASE_MEMBERS | _STUB_WORDS | set(keyword.kwlist)
    for field in sorted(message.fields, key=lambda field: field.number):
        field.stem = _claim(field.name, [accessor.name for accessor in accessors_of(field)], taken)
        field.attribute = _claim(field.name, ["{f}"], taken)
    for oneof in message.oneofs:
        oneof.stem = _claim(oneof.name, [accessor.name for accessor in ONEOF_ACCESSORS], taken)


def _claim(name: str, templates: Iterable[str], taken: set[str]) -> str:
    wanted = {template.format(f=name) for template in templates}
    if wanted & taken:
        return _claim(f"{name}_", templates, taken)
    taken |= wanted
    return name
