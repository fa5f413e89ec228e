from typing import Any, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

@type_check_only
class ScannedDump(TypedDict):
    allocator_name: str
    chunks: dict[str, NDArray[Any]]
    op_names: tuple[str, ...]
    gap_row: int
    summaries: NDArray[np.int64]
    snap_shots: NDArray[np.int64]
    stats: list[int] | None

def scan_dump(data: bytes | NDArray[np.uint8], most_rows: int) -> ScannedDump: ...
