from typing import TypedDict, final, type_check_only

@type_check_only
class Totals(TypedDict):
    pool_bytes: int
    in_use_bytes: int
    largest_free_bytes: int
    chunk_count: int
    peak_bytes: int
    largest_allocation_bytes: int
    allocation_count: int

@final
class Snapshot:
    @property
    def totals(self) -> Totals: ...
    @property
    def has_chunks(self) -> bool: ...
    @property
    def central_gap_address(self) -> int | None: ...
    def columns(self) -> dict[str, memoryview]: ...
