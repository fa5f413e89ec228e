"""Bytes that stand in for a protobuf message until a field is read."""

from __future__ import annotations

from functools import cached_property
from typing import Any


class Unparsed:
    """Holds exactly what protobuf would write, so a message that is only passed on is never parsed."""

    def __init__(self, pb_class: Any, data: bytes) -> None:
        self._pb_class = pb_class
        self.data = data

    @cached_property
    def pb(self) -> Any:
        return self._pb_class.FromString(self.data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.pb, name)
