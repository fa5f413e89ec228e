"""How much the readers take. Each limit is far above real use."""

from bfckit._core.errors import InputError
from bfckit.sizes import format_size

MOST_BYTES = 2 << 30
"""Of a binary file once decompressed. Protobuf itself can write no more."""
MOST_ROWS = 20_000_000
"""Chunks in a dump; memory events, or different names, in a profile."""
MOST_ALLOCATORS = 1024

MOST_LOG_BYTES = 64 << 30
"""Of a log once decompressed. It is never all in memory, and a line may be of any length."""
MOST_NOTEBOOK_BYTES = 512 << 20
MOST_ATTEMPTS = 200_000
"""Failed requests in one log, with their repeats."""
MOST_REPORT_LINES = 2_000_000
"""Lines other than chunks in one report of a pool."""
MOST_FILES = 10_000
"""Files that are opened in one folder."""


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"has more than {limit:,} {what}, which is the limit")


def check_size(size: int, limit: int, what: str = "larger") -> None:
    if size > limit:
        raise InputError(f"is {what} than {format_size(limit)}, which is the limit")
