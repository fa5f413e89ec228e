"""How every command prints its result or its error."""

import argparse
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from bfckit.results.result import Result


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def show(result: "Result", options: argparse.Namespace, text_stream: TextIO | None = None) -> None:
    """JSON always goes to standard output."""
    from bfckit.reporters.terminal.style import Style

    if options.json:
        _write(result.report.to_json(), sys.stdout)
    else:
        stream = text_stream or sys.stdout
        _write(result.render(Style.for_stream(stream)), stream)


def complain(error: Exception) -> None:
    from bfckit.reporters.terminal.style import printable

    names_file = isinstance(error, OSError) and error.filename is not None
    message = (
        f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and names_file else str(error)
    )
    _write(f"bfckit: {printable(message)}", sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    """A name may hold characters that the stream's encoding lacks."""
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
