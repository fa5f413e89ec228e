"""The pieces of a template for `RowWriter`."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bfckit._core.row_writer import Style
from bfckit.model.labels import Labels

Piece: TypeAlias = tuple[Style, NDArray[np.uint64] | None, Iterable[bytes]]


def text(content: bytes) -> Piece:
    return Style.TEXT, None, [content]


def number(style: Style, column: NDArray[Any]) -> Piece:
    wide = np.ascontiguousarray(column, np.float64 if style is Style.REAL else np.int64)
    return style, wide.view(np.uint64), []


def choice(indexes: NDArray[Any], texts: Iterable[bytes]) -> Piece:
    return Style.CHOICE, indexes.astype(np.uint64), texts


def label(labels: Labels, spell: Callable[[str], bytes], absent: bytes = b"") -> Piece:
    return choice(labels.codes + 1, [absent, *map(spell, labels.names)])
