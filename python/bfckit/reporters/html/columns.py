"""Columns as text that a page can hold. `script/columns.js` reads them back."""

import base64
import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bfckit.model.labels import Labels
from bfckit.reporters.terminal.style import printable


def pack(column: NDArray[Any] | None) -> list[str] | None:
    """Return one text for each byte of the 64-bit values, lowest first, and an empty one if all are 0.

    Bytes of equal rank are alike, so they compress far better together than the values do.
    """
    if column is None:
        return None
    planes = column.astype("<u8").view(np.uint8).reshape(-1, 8).T
    return [_squeeze(plane.tobytes()) if plane.any() else "" for plane in planes]


def pack_steps(column: NDArray[Any] | None) -> list[str] | None:
    """Pack the differences between neighbours, for a column that changes slowly."""
    return None if column is None else pack(np.diff(column.astype(np.uint64), prepend=np.uint64(0)))


def pack_labels(labels: Labels | None, rows: NDArray[np.intp] | slice = slice(None)) -> dict[str, Any] | None:
    """Code 0 is for no label."""
    if labels is None or not (codes := labels.codes[rows] + 1).any():
        return None
    names = ["", *(name if name.isprintable() else printable(name) for name in labels.names)]
    return {"codes": pack(codes), "names": _squeeze(json.dumps(names).encode())}


def _squeeze(data: bytes) -> str:
    # Higher levels take many times as long on noisy bytes, for a few per cent.
    return base64.b64encode(zlib.compress(data, 2)).decode()
