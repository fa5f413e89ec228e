"""The three shapes of field, and how each moves between a protobuf message and a builder.

A builder keeps a dict from field name to a stored value: a scalar, a message or a live builder, or a list
or dict of these. A message keeps a protobuf message, whose values are called raw here.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from . import checks
from .registry import CLASSES
from .views import ListView, MapView, unchanged


class Field:
    """A field as a generated class declares it. `stem` is its name within the names of accessors."""

    def __init__(self, name: str, *comment: str, stem: str = "", optional: bool = False) -> None:
        self.name = name
        self.comment = "\n".join(comment)
        self.stem = stem or name
        self.optional = optional

    def bind(self, owner: type, descriptor: Any) -> None:
        self.descriptor = descriptor
        self.label = f"{owner.__qualname__}.{self.name}"
        self._bind_element(descriptor)

    def _bind_element(self, element: Any) -> None:
        self.element = element
        self.message_class: Any = None
        self.check: checks.Check
        self.wrap: Callable[[Any], Any]
        if element.message_type:
            self.message_class = CLASSES[element.message_type.full_name]
            self.check = partial(checks.check_message, self.label, self.message_class)
            self.wrap = self.message_class._wrap
        elif element.enum_type:
            self.wrap = CLASSES[element.enum_type.full_name]
            self.check = partial(checks.check_enum, self.label, self.wrap)
        else:
            self.check = checks.scalar_check(self.label, element)
            self.wrap = unchanged

    def freeze(self, element: Any) -> Any:
        """One stored element as the built message would have it: builders built, floats rounded."""
        return self.check(element)

    def live(self, holder: Any, key: Any) -> Any:
        """Swaps the message at `holder[key]` for a builder that stays there, and returns the builder."""
        if type(holder[key]) is self.message_class:
            holder[key] = holder[key].to_builder()
        return holder[key]

    def default(self) -> Any:
        """What stands in for the stored value while a builder has none."""
        raise NotImplementedError

    def view(self, raw: Any) -> Any:
        """The public value for a raw one."""
        raise NotImplementedError

    def snapshot(self, stored: Any) -> Any:
        """The public value for a stored one."""
        raise NotImplementedError

    def to_raw(self, stored: Any) -> Any:
        """What protobuf's constructor takes for a stored value that holds messages."""
        raise NotImplementedError

    def assign(self, values: dict[str, Any], value: Any) -> None:
        """Checks a whole new value, then stores it."""
        raise NotImplementedError

    def merge(self, values: dict[str, Any], raw: Any) -> None:
        raise NotImplementedError

    def is_set(self, owner: Any) -> bool:
        """Whether the field of a message or builder would be serialized."""
        return len(owner._peek(self)) > 0


class Singular(Field):
    """A field with one value. `optional` marks those that read as None when absent."""

    def bind(self, owner: type, descriptor: Any) -> None:
        super().bind(owner, descriptor)
        self.has_presence = self.optional or self.message_class is not None
        members = descriptor.containing_oneof.fields if descriptor.containing_oneof else ()
        self.rivals = [member.name for member in members if member.name != self.name]

    def default(self) -> Any:
        if self.message_class:
            return self.message_class.get_default_instance()
        return self.wrap(self.descriptor.default_value)

    def view(self, raw: Any) -> Any:
        return self.wrap(raw)

    def snapshot(self, stored: Any) -> Any:
        return self.freeze(stored)

    def to_raw(self, stored: Any) -> Any:
        return self.freeze(stored)._parsed()

    def store(self, values: dict[str, Any], value: Any) -> None:
        for rival in self.rivals:
            values.pop(rival, None)
        values[self.name] = value

    def assign(self, values: dict[str, Any], value: Any) -> None:
        self.store(values, self.check(value))

    def merge(self, values: dict[str, Any], raw: Any) -> None:
        if self.message_class and self.name in values:
            self.live(values, self.name)._merge(raw)
        else:
            self.store(values, self.wrap(raw))

    def is_set(self, owner: Any) -> bool:
        if self.has_presence:
            return bool(owner._has(self.name))
        value = owner._get(self)
        return bool(value) or (type(value) is float and math.copysign(1, value) < 0)


class Repeated(Field):
    """A field with a list of values."""

    def default(self) -> Any:
        return ()

    def view(self, raw: Any) -> Any:
        return ListView(raw, self.wrap)

    def snapshot(self, stored: Any) -> Any:
        return ListView([self.freeze(element) for element in stored])

    def to_raw(self, stored: Any) -> Any:
        return [element._raw_element() for element in stored]

    def items(self, values: dict[str, Any]) -> list[Any]:
        items: list[Any] = values.setdefault(self.name, [])
        return items

    def check_all(self, elements: Any) -> list[Any]:
        if isinstance(elements, (str, bytes, bytearray)) or not isinstance(elements, Iterable):
            raise checks.wrong_type(self.label, "an iterable of elements", elements)
        return list(map(self.check, elements))

    def assign(self, values: dict[str, Any], value: Any) -> None:
        values[self.name] = self.check_all(value)

    def merge(self, values: dict[str, Any], raw: Any) -> None:
        self.items(values).extend(map(self.wrap, raw))


class Map(Field):
    """A field with a value for each key. Its values are never live builders."""

    def _bind_element(self, element: Any) -> None:
        entry = element.message_type.fields_by_name
        self.check_key = checks.scalar_check(f"a key of {self.label}", entry["key"])
        super()._bind_element(entry["value"])

    def default(self) -> Any:
        return {}

    def view(self, raw: Any) -> Any:
        return MapView(raw, self.wrap)

    def snapshot(self, stored: Any) -> Any:
        return MapView(dict(stored))

    def to_raw(self, stored: Any) -> Any:
        return {key: message._parsed() for key, message in stored.items()}

    def entries(self, values: dict[str, Any]) -> dict[Any, Any]:
        entries: dict[Any, Any] = values.setdefault(self.name, {})
        return entries

    def check_all(self, entries: Any) -> dict[Any, Any]:
        if not isinstance(entries, Mapping):
            raise checks.wrong_type(self.label, "a mapping", entries)
        return {self.check_key(key): self.check(value) for key, value in entries.items()}

    def assign(self, values: dict[str, Any], value: Any) -> None:
        values[self.name] = self.check_all(value)

    def merge(self, values: dict[str, Any], raw: Any) -> None:
        self.entries(values).update(self.view(raw))
