from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def write_dump(
    *,
    allocator_name: str,
    chunks: dict[str, NDArray[Any] | None],
    op_names: Sequence[str],
    gap_row: int,
    summaries: NDArray[np.int64],
    snap_shots: NDArray[np.int64],
    stats: Sequence[int],
    fragmentation: bytes,
) -> bytes: ...
