import numpy as np
from numpy.typing import NDArray

def link_frees(ids: NDArray[np.uint64], size: NDArray[np.int64]) -> tuple[NDArray[np.int64], int | None]: ...
def break_ties(
    *,
    time: NDArray[np.int64],
    line: NDArray[np.int32],
    is_allocation: NDArray[np.bool_],
    address: NDArray[np.uint64],
    before: NDArray[np.int64],
    after: NDArray[np.int64],
) -> NDArray[np.int64]: ...
