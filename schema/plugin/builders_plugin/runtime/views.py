"""Read-only views that wrap a container's elements only when they are read."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

_SHOWN_ELEMENTS = 8


def _abridged(parts: Iterator[str], count: int) -> str:
    shown = ", ".join(itertools.islice(parts, _SHOWN_ELEMENTS))
    return shown if count <= _SHOWN_ELEMENTS else f"{shown}, ... {count - _SHOWN_ELEMENTS} more"


def unchanged(value: Any) -> Any:
    return value


class ListView(Sequence[Any]):
    """The elements of a repeated field. It equals a list or tuple of the same elements."""

    __slots__ = ("_items", "_wrap")

    def __init__(self, items: Sequence[Any], wrap: Callable[[Any], Any] = unchanged) -> None:
        self._items = items
        self._wrap = wrap

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return ListView(self._items[index], self._wrap)
        return self._wrap(self._items[index])

    def __iter__(self) -> Iterator[Any]:
        return map(self._wrap, self._items)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, (ListView, list, tuple)):
            return NotImplemented
        return len(self) == len(other) and list(self) == list(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return ListView, (tuple(self),)

    def __repr__(self) -> str:
        return f"[{_abridged(map(repr, self), len(self))}]"


class MapView(Mapping[Any, Any]):
    """The entries of a map field, in the order of their keys."""

    __slots__ = ("_entries", "_wrap")

    def __init__(self, entries: Mapping[Any, Any], wrap: Callable[[Any], Any] = unchanged) -> None:
        self._entries = entries
        self._wrap = wrap

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: object) -> bool:
        try:
            return key in self._entries
        except (TypeError, ValueError):
            return False

    def __getitem__(self, key: Any) -> Any:
        # Protobuf's maps would insert a missing key, and so change a built message.
        if key not in self:
            raise KeyError(key)
        return self._wrap(self._entries[key])

    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(self._entries))

    def __reduce__(self) -> tuple[Any, ...]:
        return MapView, (dict(self),)

    def __repr__(self) -> str:
        return "{" + _abridged((f"{key!r}: {self[key]!r}" for key in self), len(self)) + "}"
