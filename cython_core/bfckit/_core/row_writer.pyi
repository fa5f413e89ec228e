from collections.abc import Iterable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Style(IntEnum):
    TEXT = 0
    CHOICE = 1
    SIGNED = 2
    UNSIGNED = 3
    HEXADECIMAL = 4
    REAL = 5
    VARINT = 6
    OPEN = 7
    CLOSE = 8

class RowWriter:
    def __init__(
        self, pieces: Iterable[tuple[Style, NDArray[np.uint64] | None, Iterable[bytes]]], row_count: int
    ) -> None: ...
    def __iter__(self) -> RowWriter: ...
    def __next__(self) -> bytes: ...
