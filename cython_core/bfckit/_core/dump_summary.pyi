import numpy as np
from numpy.typing import NDArray

def summarize_bins(size: NDArray[np.int64], in_use: NDArray[np.bool_], gap_row: int) -> NDArray[np.int64]: ...
