from collections.abc import Iterable
from typing import ClassVar

from bfckit._core.sub_allocator import SubAllocator

class VirtualMemory(SubAllocator):
    GAP: ClassVar[int]
    def __init__(
        self,
        *,
        base_address: int | None = None,
        capacity: int | None = None,
        contiguous: bool = False,
        regions: Iterable[tuple[int, int]] = (),
    ) -> None: ...
