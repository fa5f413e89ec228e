from typing import Any

DOUBLE: int
INT64: int
REF: int
KIND_IDS: dict[str, int]

def write_profile(
    *, plane: bytes, line: bytes, is_allocation: Any, offset_ps: Any, stats: list[tuple[int, Any, Any]]
) -> bytes: ...
