"""A heap, or the traces of a profile, as CSV."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from bfckit._core.row_writer import RowWriter, Style
from bfckit.model.heap import Heap
from bfckit.model.labels import Labels
from bfckit.model.tables import columns_of
from bfckit.model.trace import Trace
from bfckit.reporters.exports.pieces import Piece, choice, label, number, text

# Some spreadsheets skip white space first, or take the full-width signs. The mark itself is marked too,
# so that a reader can always take one off.
_LIKE_A_FORMULA = re.compile(r"[\t\r\n']|[\s\0]*[-=+@\uff0d\uff1d\uff0b\uff20]")
_STYLES = {"i": Style.SIGNED, "u": Style.UNSIGNED, "f": Style.REAL}


def csv_blocks(models: Sequence[Heap | Trace]) -> Iterator[bytes]:
    """A column that only some of the models have is empty for the others."""
    tables = [_table(model) for model in models]
    order = ["event", *(field.name for field in fields(models[0]))]
    names = [name for name in order if any(name in table for table in tables)]
    yield ",".join(["allocator_name", *names]).encode() + b"\n"
    for model, table in zip(models, tables, strict=True):
        pieces = [text(_cell(model.allocator_name) if model.allocator_name else b"")]
        for name in names:
            pieces += [text(b","), *(_cells(name, table[name]) if name in table else [])]
        yield from RowWriter([*pieces, text(b"\n")], len(model.size))


def _table(model: Heap | Trace) -> dict[str, Any]:
    return columns_of(model) | ({"event": np.arange(len(model))} if isinstance(model, Trace) else {})


def _cells(name: str, column: Any) -> list[Piece]:
    if isinstance(column, Labels):
        return [label(column, _cell)]
    if column.dtype == np.bool_:
        return [choice(column, [b"false", b"true"])]
    if name == "address":
        # A spreadsheet keeps only 15 digits of a decimal number.
        return [text(b"0x"), number(Style.HEXADECIMAL, column)]
    return [number(_STYLES[column.dtype.kind], column)]


def _cell(name: str) -> bytes:
    marked = f"'{name}" if _LIKE_A_FORMULA.match(name) else name
    return b'"' + marked.replace('"', '""').encode("utf-8", "backslashreplace") + b'"'
