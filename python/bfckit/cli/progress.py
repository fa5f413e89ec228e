"""A progress bar that appears only on a terminal, only when the work is long, and leaves no trace."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TextIO

from bfckit.sizes import format_size

FIRST_SECONDS = 0.3
REDRAW_SECONDS = 0.1
CELLS = 20


@contextmanager
def progress_bar(
    stream: TextIO | None, label: str = "Reading"
) -> Iterator[Callable[[int, int | None], None] | None]:
    if stream is None or not stream.isatty():
        yield None
        return
    due, length = monotonic() + FIRST_SECONDS, 0

    def draw(done_bytes: int, total_bytes: int | None) -> None:
        nonlocal due, length
        if monotonic() < due:
            return
        text = f"{label} {format_size(done_bytes)}"
        if total_bytes:
            share = min(1, done_bytes / total_bytes)
            text = f"{label} [{'#' * int(CELLS * share):.<{CELLS}}] {share:4.0%}"
        due, length = monotonic() + REDRAW_SECONDS, max(length, len(text))
        print(f"\r{text:<{length}}", end="", file=stream, flush=True)

    try:
        yield draw
    finally:
        if length:
            print(f"\r{'':<{length}}\r", end="", file=stream, flush=True)
