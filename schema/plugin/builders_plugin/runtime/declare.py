"""Turns the short declarations in a generated module into the classes that its stub describes."""

from __future__ import annotations

import types
from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from typing import Any, Protocol, runtime_checkable

from google.protobuf import message_factory

from .builder import Builder
from .fields import Field, Singular
from .getters import attribute_getter, case_getter, getters
from .reflection import MessageOrBuilder
from .registry import CLASSES, POOL
from .setters import oneof_clearer, setters
from .views import unchanged

_REFLECTION = {name: member for name, member in vars(MessageOrBuilder).items() if not name.startswith("_")}


def add_file(*hex_lines: str) -> None:
    """Loads a serialized FileDescriptorProto."""
    POOL.AddSerializedFile(bytes.fromhex("".join(hex_lines)))


def named(full_name: str, public_module: str = "") -> Callable[[Any], Any]:
    """Gives a message or enum class its name in the schema, and moves it to the public module."""

    def decorate(cls: Any) -> Any:
        CLASSES[full_name] = cls
        cls.__full_name__ = full_name
        cls.__module__ = public_module or cls.__module__
        return cls

    return decorate


def complete(cls: Any, *oneofs: tuple[str, str, Any]) -> Any:
    """Gives a message class its accessors and its Builder, and returns the protocol that both meet.

    Each oneof comes as its name, its name within accessors, and the enum of its cases.
    """
    descriptor = POOL.FindMessageTypeByName(cls.__full_name__)
    attributes = {name: member for name, member in vars(cls).items() if isinstance(member, Field)}
    shared: dict[str, Any] = {}
    mutators: dict[str, Any] = {}
    for name, field in attributes.items():
        field.bind(cls, descriptor.fields_by_name[field.name])
        shared[name] = property(attribute_getter(field), doc=field.comment)
        shared |= _methods(getters(field), cls.__qualname__, field.stem, field.comment)
        mutators |= _methods(setters(field), f"{cls.__qualname__}.Builder", field.stem, field.comment)
    for name, stem, cases in oneofs:
        cases.__module__ = cls.__module__
        shared |= _methods([case_getter(name, cases)], cls.__qualname__, stem, cases.__doc__)
        mutators |= _methods([oneof_clearer(name)], f"{cls.__qualname__}.Builder", stem, cases.__doc__)

    fields = sorted(attributes.values(), key=attrgetter("descriptor.number"))
    pb_class = message_factory.GetMessageClass(descriptor)
    schema = {
        "_descriptor": descriptor,
        "_fields": {field.name: field for field in fields},
        "_message_class": cls,
        "_pb_class": pb_class,
    }
    mutators["_message_fields"] = [field for field in fields if field.message_class]
    builder = _companion(cls, ".Builder", Builder, f"Builds a {cls.__name__}.", schema | shared | mutators)
    own = {
        "Builder": builder,
        "_blank": partial(object.__new__, cls),
        "_blank_builder": partial(object.__new__, builder),
        # For a small message, finding and binding a method costs as much as the wrapper, so it is done once.
        "_parse": pb_class.FromString,
        "_serialize": staticmethod(pb_class.SerializeToString),
        "new_builder": cls.new_builder,
        "parse_from": cls.parse_from,
    }
    for name, member in (schema | shared | own | _direct_attributes(attributes)).items():
        setattr(cls, name, member)
    cls._default_instance = cls._wrap(pb_class())
    summary = f"What can be read from both a {cls.__name__} and its Builder."
    return runtime_checkable(_companion(cls, "OrBuilder", Protocol, summary, _REFLECTION | shared))


def _methods(functions: Iterable[Any], owner: str, stem: str, comment: str) -> dict[str, Any]:
    methods = {}
    for function in functions:
        name = function.__name__.replace("F", stem)
        function.__name__, function.__qualname__, function.__doc__ = name, f"{owner}.{name}", comment
        methods[name] = function
    return methods


def _direct_attributes(attributes: dict[str, Field]) -> dict[str, property]:
    """A message's plain scalars are read with no Python frame, which matters in loops over chunks."""
    return {
        name: property(attrgetter(f"_pb.{field.name}"), doc=field.comment)
        for name, field in attributes.items()
        if isinstance(field, Singular) and field.wrap is unchanged and not field.optional
    }


def _companion(cls: type, suffix: str, base: Any, summary: str, members: dict[str, Any]) -> Any:
    qualified = cls.__qualname__ + suffix
    header = {"__module__": cls.__module__, "__qualname__": qualified, "__doc__": summary, "__slots__": ()}
    name = qualified.rpartition(".")[2]
    return types.new_class(name, (base,), exec_body=lambda namespace: namespace.update(header | members))
