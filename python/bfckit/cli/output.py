"""How every command prints its result or its error."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, TextIO

from bfckit._core.errors import BfckitError

if TYPE_CHECKING:
    from bfckit.results.result import Result


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--html", metavar="FILE", help="also write a page with pictures, which works offline")


def show(result: "Result", options: argparse.Namespace, text_stream: TextIO | None = None) -> None:
    """JSON always goes to standard output."""
    from bfckit.reporters.files import standard_output
    from bfckit.reporters.terminal.style import Style

    with standard_output() if options.json or not text_stream else nullcontext(text_stream) as stream:
        _write(result.report.to_json() if options.json else result.render(Style.for_stream(stream)), stream)


def show_and_save(result: "Result", options: argparse.Namespace, inputs: Iterable[str]) -> None:
    """Neither a closed pipe nor a page that cannot be written loses the other view."""
    try:
        show(result, options)
    finally:
        save_page(result, options, inputs)


def save_page(result: "Result", options: argparse.Namespace, inputs: Iterable[str]) -> None:
    if options.html is not None:
        from bfckit.reporters.files import write_whole

        page = result.to_html().encode()
        with write_whole(options.html, _with_contents(inputs)) as stream:
            stream.write(page)


def _with_contents(inputs: Iterable[str]) -> Iterator[object]:
    """What is in a folder is input too, but for an earlier page."""
    from pathlib import Path

    for name in inputs:
        yield name
        if os.path.isdir(name):
            yield from (path for path in Path(name).rglob("*") if path.suffix != ".html")


def complain(error: Exception) -> None:
    from bfckit.reporters.terminal.style import printable

    message = str(error)
    if isinstance(error, OSError) and error.filename is not None:
        message = f"{error.filename}: {error.strerror}"
    elif isinstance(error, MemoryError) and not isinstance(error, BfckitError):
        message = "this machine has too little memory for the input"
    if sys.stderr:
        with suppress(OSError):
            _write(f"bfckit: {printable(message)}", sys.stderr)


def drop_unwritten() -> None:
    """Python flushes both streams once more at exit, and would report the same error again."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _write(text: str, stream: TextIO) -> None:
    """A name may hold characters that the stream's encoding lacks."""
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
