"""Sizes as a log prints them: a value, and the slack by which the truth may differ."""

from typing import TypeAlias

Size: TypeAlias = tuple[int, int]

GRANULE = 256


def agree(first: Size, second: Size) -> bool:
    return abs(first[0] - second[0]) <= first[1] + second[1]


def may_be_within(size: Size, bound: Size) -> bool:
    return size[0] - size[1] <= bound[0] + bound[1]


def as_request(size: Size) -> Size:
    """Return the size as the allocator rounds a request."""
    value, slack = size
    return -(-value // GRANULE) * GRANULE, slack and slack + GRANULE


def sharper(size: Size | None, other: Size | None) -> Size | None:
    return other if size is None or (other is not None and other[1] < size[1]) else size
