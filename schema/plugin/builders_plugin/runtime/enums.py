"""The base of generated enums."""

from __future__ import annotations

import enum
from typing import Self


class Enum(enum.IntEnum):
    """An open enum: a number from a newer schema keeps its value, under the name UNRECOGNIZED."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if type(value) is not int or not -(2**31) <= value < 2**31:
            return None
        member = int.__new__(cls, value)
        member._name_ = "UNRECOGNIZED"
        member._value_ = value
        return member

    def __reduce_ex__(self, protocol: object) -> tuple[type[Self], tuple[int]]:
        return type(self), (int(self),)
