"""Option values that several commands share."""

import re

from bfckit._core.errors import OptionError
from bfckit.sizes import parse_size


def limit_option(text: str | None, option: str = "--limit") -> int | None:
    """Return the bytes of a limit. A bare number under 1 MiB is surely a slip, not a count of bytes."""
    if text is None:
        return None
    number = text.strip()
    if re.fullmatch(r"[0-9]{1,7}(\.[0-9]+)?", number) and 0 < float(number) < 1 << 20:
        unit = "GiB" if float(number) < 128 else "MiB"
        raise OptionError(
            f"{option} {number} has no unit, so it would mean bytes; did you mean {number}{unit}?"
        )
    try:
        limit = parse_size(text)
    except OptionError as error:
        raise OptionError(f"{option}: {error}") from None
    if limit < 256:
        raise OptionError(f"{option} {number} is less than the smallest chunk, 256 B; write it like 8GiB")
    return limit
