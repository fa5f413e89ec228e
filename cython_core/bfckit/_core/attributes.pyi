from collections.abc import Callable
from enum import IntEnum
from typing import final

class AllocationEnd(IntEnum):
    LOWER = 0
    UPPER = 1

@final
class AllocationAttributes:
    def __init__(
        self,
        retry_on_failure: bool = True,
        allocation_will_be_logged: bool = False,
        freed_by_func: Callable[[], int] | None = None,
        allocation_end: AllocationEnd = ...,
    ) -> None: ...
    @property
    def retry_on_failure(self) -> bool: ...
    @property
    def allocation_will_be_logged(self) -> bool: ...
    @property
    def freed_by_func(self) -> Callable[[], int] | None: ...
    @property
    def allocation_end(self) -> AllocationEnd: ...
