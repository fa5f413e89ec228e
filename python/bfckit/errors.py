"""Every error that bfckit raises on purpose."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bfckit._core.errors import (
    BfckitError,
    BookkeepingError,
    BufferInUseError,
    ClosedError,
    EventLimitError,
    InputError,
    InvalidAddressError,
    InvalidRequestError,
    InvariantError,
    OptionError,
    SubAllocatorError,
)
from bfckit.sizes import format_size

if TYPE_CHECKING:
    from bfckit.model.heap import Heap

__all__ = [
    "BfckitError",
    "BookkeepingError",
    "BufferInUseError",
    "ClosedError",
    "EventLimitError",
    "InputError",
    "InvalidAddressError",
    "InvalidRequestError",
    "InvariantError",
    "OptionError",
    "OutOfMemoryError",
    "SubAllocatorError",
]


class OutOfMemoryError(BfckitError, MemoryError):
    """A request could not be met. A figure that the allocator does not have is `None`.

    Attributes:
        requested_bytes: The request, as the allocator rounded it.
    """

    def __init__(
        self,
        allocator_name: str,
        requested_bytes: int,
        limit_bytes: int | None = None,
        pool_bytes: int | None = None,
        in_use_bytes: int | None = None,
        largest_free_bytes: int | None = None,
        load_heap: "Callable[[], Heap | None] | None" = None,
    ) -> None:
        super().__init__(
            allocator_name, requested_bytes, limit_bytes, pool_bytes, in_use_bytes, largest_free_bytes
        )
        self.allocator_name = allocator_name
        self.requested_bytes = requested_bytes
        self.limit_bytes = limit_bytes
        self.pool_bytes = pool_bytes
        self.in_use_bytes = in_use_bytes
        self.largest_free_bytes = largest_free_bytes
        self._load_heap = load_heap

    @cached_property
    def heap(self) -> "Heap | None":
        """The heap that the request met.

        A heap of more than 50,000 chunks is copied only when this is first read, and is `None` if it
        has changed by then.
        """
        return self._load_heap() if self._load_heap else None

    def __str__(self) -> str:
        figures = {
            "in use": self.in_use_bytes,
            "largest hole": self.largest_free_bytes,
            "pool": self.pool_bytes,
            "limit": self.limit_bytes,
        }
        known = ", ".join(f"{name} {format_size(size)}" for name, size in figures.items() if size is not None)
        request = f"{self.allocator_name!r} has no room for {format_size(self.requested_bytes)}"
        if self.limit_bytes and self.requested_bytes <= self.limit_bytes - (self.pool_bytes or 0):
            request += ", and could not get a region for it"
        return f"{request}: {known}" if known else request

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, {**self.__dict__, "heap": self.heap, "_load_heap": None}
