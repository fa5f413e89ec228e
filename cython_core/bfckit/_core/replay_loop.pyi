import numpy as np
from numpy.typing import NDArray

from bfckit._core.allocator import Allocator

def replay_events(
    allocator: Allocator,
    size: NDArray[np.int64],
    origin: NDArray[np.int64],
    addresses: NDArray[np.uint64],
    keep_going: bool,
) -> tuple[int, int]: ...
