from typing import Any, TypedDict, type_check_only

import numpy as np
from numpy.typing import NDArray

NUMBER_STATS: tuple[str, ...]
TEXT_STATS: tuple[str, ...]
PLANE_STATS: tuple[str, ...]

@type_check_only
class ScannedProfile(TypedDict):
    columns: dict[str, NDArray[Any]]
    texts: tuple[str, ...]
    lines: list[tuple[int, int]]
    plane_stats: dict[str, float]

def scan_profile(data: bytes | NDArray[np.uint8], most_rows: int) -> ScannedProfile: ...
