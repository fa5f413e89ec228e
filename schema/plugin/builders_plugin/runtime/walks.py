"""Walks over a protobuf message and the messages within it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

from google.protobuf.unknown_fields import UnknownFieldSet

from .fields import Field, Map, Singular
from .registry import CLASSES
from .wire import copy_of


def _fields_of(pb: Any) -> list[Field]:
    return list(CLASSES[pb.DESCRIPTOR.full_name]._fields.values())


def _elements(field: Field, pb: Any) -> Iterator[tuple[Any, Any]]:
    """Yields the index or key of each element, with the element. A singular field's key is None."""
    raw = getattr(pb, field.name)
    if isinstance(field, Map):
        yield from list(raw.items())
    elif not isinstance(field, Singular):
        yield from enumerate(raw)
    elif not field.has_presence or pb.HasField(field.name):
        yield None, raw


def _is_real(field: Field) -> bool:
    return field.element.type in (field.element.TYPE_FLOAT, field.element.TYPE_DOUBLE)


@cache
def _may_hold_nan(field: Field) -> bool:
    reached, pending = {field}, [field]
    while pending:
        inner = pending.pop().message_class
        found = set(inner._fields.values()) - reached if inner else set()
        reached |= found
        pending += found
    return any(map(_is_real, reached))


def _unify_nans(pb: Any) -> None:
    for field in filter(_may_hold_nan, _fields_of(pb)):
        for key, element in _elements(field, pb):
            if field.message_class:
                _unify_nans(element)
            elif math.isnan(element) and key is None:
                setattr(pb, field.name, math.nan)
            elif math.isnan(element):
                getattr(pb, field.name)[key] = math.nan


def canonical_bytes(pb: Any) -> bytes:
    """Bytes that are the same for equal messages: maps are sorted, and all NaNs have the same bits."""
    if any(map(_may_hold_nan, _fields_of(pb))):
        pb = copy_of(pb)
        _unify_nans(pb)
    return bytes(pb.SerializeToString(deterministic=True))


def unknown_field_places(pb: Any, path: str) -> Iterator[str]:
    """Yields where each unknown field lies, such as `field 7 of StepStats.dev_stats[0].node_stats[1]`."""
    unknown = UnknownFieldSet(pb)
    for index in range(len(unknown)):
        yield f"field {unknown[index].field_number} of {path}"
    for field in _fields_of(pb):
        if field.message_class:
            for key, element in _elements(field, pb):
                subscript = "" if key is None else f"[{key!r}]"
                yield from unknown_field_places(element, f"{path}.{field.name}{subscript}")
