"""The accessors that a message and its Builder share. F in a name stands for the field."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from .checks import check_index
from .fields import Field, Map, Repeated, Singular
from .views import ListView

Accessors = Iterator[Callable[..., Any]]


def getters(field: Field) -> Accessors:
    if isinstance(field, Singular):
        return _singular(field)
    return _map(field) if isinstance(field, Map) else _repeated(field)


def attribute_getter(field: Field) -> Callable[[Any], Any]:
    if field.optional:
        return lambda self: self._get(field) if self._has(field.name) else None
    return lambda self: self._get(field)


def case_getter(oneof: Any, case_class: Any) -> Callable[[Any], Any]:
    def get_F_case(self: Any) -> Any:
        member = self.get_oneof_field_descriptor(oneof)
        return case_class(member.number if member else 0)

    return get_F_case


def holds_text(field: Field) -> bool:
    return bool(field.element.type == field.element.TYPE_STRING)


def _singular(field: Singular) -> Accessors:
    def get_F(self: Any) -> Any:
        return self._get(field)

    def has_F(self: Any) -> Any:
        return self._has(field.name)

    def get_F_bytes(self: Any) -> Any:
        return self._get(field).encode()

    def get_F_or_builder(self: Any) -> Any:
        return self._peek(field)

    yield get_F
    if field.has_presence:
        yield has_F
    if holds_text(field):
        yield get_F_bytes
    if field.message_class:
        yield get_F_or_builder


def _count_getter(field: Field) -> Callable[[Any], int]:
    def get_F_count(self: Any) -> int:
        return len(self._peek(field))

    return get_F_count


def _repeated(field: Field) -> Accessors:
    assert isinstance(field, Repeated)

    def get_F_or_builder(self: Any, index: int) -> Any:
        items = self._peek(field)
        return items[check_index(field.label, index, len(items))]

    def get_F(self: Any, index: int) -> Any:
        return field.freeze(get_F_or_builder(self, index))

    def get_F_list(self: Any) -> Any:
        return self._get(field)

    def get_F_bytes(self: Any, index: int) -> Any:
        return get_F(self, index).encode()

    def get_F_or_builder_list(self: Any) -> Any:
        items = self._peek(field)
        return items if isinstance(items, ListView) else ListView(tuple(items))

    yield from (get_F, get_F_list, _count_getter(field))
    if holds_text(field):
        yield get_F_bytes
    if field.message_class:
        yield from (get_F_or_builder, get_F_or_builder_list)


def _map(field: Map) -> Accessors:
    def get_F_map(self: Any) -> Any:
        return self._get(field)

    def contains_F(self: Any, key: Any) -> bool:
        return field.check_key(key) in self._peek(field)

    yield from (get_F_map, contains_F, _count_getter(field))
