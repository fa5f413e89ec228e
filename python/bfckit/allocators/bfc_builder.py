"""The fluent way to set a `BFCAllocator`'s options."""

from collections.abc import Callable
from typing import Generic, Self, SupportsIndex, TypeVar

from bfckit._core.errors import OptionError
from bfckit._core.sub_allocator import SubAllocator

Built = TypeVar("Built")


class BFCAllocatorBuilder(Generic[Built]):
    """Collects the keywords of `BFCAllocator`. `build` checks them, and can be called again and again."""

    def __init__(self, allocator_class: Callable[..., Built]) -> None:
        self._allocator_class = allocator_class
        self._options: dict[str, object] = {}

    def build(self) -> Built:
        if "memory_limit" not in self._options:
            raise OptionError("an allocator needs a limit: call set_memory_limit before build")
        return self._allocator_class(**self._options)

    def _set(self, **option: object) -> Self:
        self._options |= option
        return self

    def set_memory_limit(self, value: SupportsIndex | str) -> Self:
        return self._set(memory_limit=value)

    def set_name(self, value: str) -> Self:
        return self._set(name=value)

    def set_sub_allocator(self, value: SubAllocator) -> Self:
        return self._set(sub_allocator=value)

    def set_allow_growth(self, value: bool) -> Self:
        return self._set(allow_growth=value)

    def set_garbage_collection(self, value: bool) -> Self:
        return self._set(garbage_collection=value)

    def set_fragmentation_fraction(self, value: float) -> Self:
        return self._set(fragmentation_fraction=value)

    def set_allow_retry_on_failure(self, value: bool) -> Self:
        return self._set(allow_retry_on_failure=value)

    def set_retry_seconds(self, value: float) -> Self:
        return self._set(retry_seconds=value)

    def set_timing_counter(self, value: bool) -> Self:
        return self._set(timing_counter=value)

    def set_enable_spatial_partitioning(self, value: bool) -> Self:
        return self._set(enable_spatial_partitioning=value)

    def set_record_history(self, value: bool) -> Self:
        return self._set(record_history=value)
