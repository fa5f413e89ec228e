"""The accessors that only a Builder has. F in a name stands for the field.

Each checks all its arguments before it changes anything, so a refused call leaves the builder as it was.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .checks import INTEGER_RANGES, check_index, check_utf8
from .fields import Field, Map, Repeated, Singular
from .getters import Accessors, holds_text
from .views import ListView

_OMITTED: Any = object()


def setters(field: Field) -> Accessors:
    def clear_F(self: Any) -> Any:
        self._values.pop(field.name, None)
        return self

    yield clear_F
    if isinstance(field, Singular):
        yield from _singular(field)
    elif isinstance(field, Repeated):
        yield from _repeated(field)
    elif isinstance(field, Map):
        yield from _map(field)


def oneof_clearer(oneof: Any) -> Callable[[Any], Any]:
    def clear_F(self: Any) -> Any:
        return self.clear_oneof(oneof)

    return clear_F


def _singular_setter(field: Singular) -> Callable[[Any, Any], Any]:
    """Setters are the hot path of building, so each lets a plainly valid value skip the full check."""
    name, check, element = field.name, field.check, field.element
    if field.rivals:

        def set_F(self: Any, value: Any) -> Any:
            field.store(self._values, check(value))
            return self

    elif element.cpp_type in INTEGER_RANGES:
        lowest, highest = INTEGER_RANGES[element.cpp_type]

        def set_F(self: Any, value: Any) -> Any:
            self._values[name] = value if type(value) is int and lowest <= value <= highest else check(value)
            return self

    elif element.type == element.TYPE_FLOAT:

        def set_F(self: Any, value: Any) -> Any:
            self._values[name] = value if type(value) is float and -3e38 < value < 3e38 else check(value)
            return self

    elif holds_text(field):

        def set_F(self: Any, value: Any) -> Any:
            self._values[name] = value if type(value) is str and value.isascii() else check(value)
            return self

    else:
        valid_type = field.message_class or type(field.default())

        def set_F(self: Any, value: Any) -> Any:
            self._values[name] = value if type(value) is valid_type else check(value)
            return self

    return set_F


def _singular(field: Singular) -> Accessors:
    def set_F_bytes(self: Any, value: bytes) -> Any:
        field.store(self._values, check_utf8(field.label, value))
        return self

    def merge_F(self: Any, value: Any) -> Any:
        field.merge(self._values, field.check(value)._parsed())
        return self

    def get_F_builder(self: Any) -> Any:
        if field.name not in self._values:
            field.store(self._values, field.message_class.new_builder())
        return field.live(self._values, field.name)

    yield _singular_setter(field)
    if holds_text(field):
        yield set_F_bytes
    if field.message_class:
        yield from (merge_F, get_F_builder)


def _repeated(field: Repeated) -> Accessors:
    def existing(self: Any, index: int) -> int:
        return check_index(field.label, index, len(self._peek(field)))

    def insert(self: Any, index: int, element: Any) -> None:
        items = field.items(self._values)
        items.insert(check_index(field.label, index, len(items) + 1), element)

    def add_F(self: Any, first: Any, second: Any = _OMITTED, /) -> Any:
        if second is _OMITTED:
            field.items(self._values).append(field.check(first))
        else:
            insert(self, first, field.check(second))
        return self

    def add_all_F(self: Any, values: Any) -> Any:
        checked = field.check_all(values)
        field.items(self._values).extend(checked)
        return self

    def set_F(self: Any, index: int, value: Any) -> Any:
        field.items(self._values)[existing(self, index)] = field.check(value)
        return self

    def remove_F(self: Any, index: int) -> Any:
        del field.items(self._values)[existing(self, index)]
        return self

    def add_F_bytes(self: Any, value: bytes) -> Any:
        return add_F(self, check_utf8(field.label, value))

    def add_F_builder(self: Any, index: int | None = None) -> Any:
        builder = field.message_class.new_builder()
        if index is None:
            field.items(self._values).append(builder)
        else:
            insert(self, index, builder)
        return builder

    def get_F_builder(self: Any, index: int) -> Any:
        return field.live(self._peek(field), existing(self, index))

    def get_F_builder_list(self: Any) -> Any:
        items = self._peek(field)
        return ListView([field.live(items, index) for index in range(len(items))])

    yield from (add_F, add_all_F, set_F, remove_F)
    if holds_text(field):
        yield add_F_bytes
    if field.message_class:
        yield from (add_F_builder, get_F_builder, get_F_builder_list)


def _map(field: Map) -> Accessors:
    def put_F(self: Any, key: Any, value: Any) -> Any:
        field.entries(self._values)[field.check_key(key)] = field.check(value)
        return self

    def put_all_F(self: Any, values: Any) -> Any:
        checked = field.check_all(values)
        field.entries(self._values).update(checked)
        return self

    def remove_F(self: Any, key: Any) -> Any:
        field.entries(self._values).pop(field.check_key(key), None)
        return self

    yield from (put_F, put_all_F, remove_F)
