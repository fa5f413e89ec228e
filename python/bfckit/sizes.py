"""Byte counts as people write and read them."""

import operator
import re
from typing import SupportsIndex

from bfckit._core.errors import OptionError

MAX_SIZE = 1 << 62

_PREFIXES = "KMGTPE"
_SIZE = re.compile(rf"(\d{{1,20}})(?:\.(\d{{1,20}}))? ?(?:([{_PREFIXES}])(IB?|B)?|B)?", re.ASCII)


def parse_size(size: SupportsIndex | str) -> int:
    """Return the bytes in a whole number or a text such as `"1.5GiB"`.

    `KiB`, `MiB`, ... and the bare `K`, `M`, ... are powers of 1024; `KB`, `MB`, ... are powers of 1000.
    """
    if isinstance(size, str):
        count = _parse_text(size)
    elif hasattr(size, "__index__") and not isinstance(size, bool):
        count = operator.index(size)
    else:
        raise OptionError(f"a size is a whole number of bytes or a text such as '4GiB', not {size!r}")
    if not 0 <= count <= MAX_SIZE:
        raise OptionError(f"a size must be from 0 to {format_size(MAX_SIZE)}, not {size!r}")
    return count


def _parse_text(text: str) -> int:
    match = _SIZE.fullmatch(text.strip().upper())
    if match is None:
        raise OptionError(f"{text!r} is not a size; write it like 512MiB, 1.5GiB or 4096")
    whole, decimals, prefix, suffix = match.groups(default="")
    if decimals and not prefix:
        raise OptionError(f"{text!r} is not a whole number of bytes; add a unit, as in 1.5GiB")
    unit: int = (1000 if suffix == "B" else 1024) ** (_PREFIXES.index(prefix) + 1) if prefix else 1
    scale: int = 10 ** len(decimals)
    return int(whole + decimals) * unit // scale


def format_size(num_bytes: int) -> str:
    """Return a size in binary units, such as `512 B` or `1.50 GiB`."""
    if abs(num_bytes) < 1024:
        return f"{num_bytes} B"
    value = num_bytes / 1024
    power = 0
    while abs(round(value, 2)) >= 1024 and power < len(_PREFIXES) - 1:
        value /= 1024
        power += 1
    return f"{value:.2f} {_PREFIXES[power]}iB"
