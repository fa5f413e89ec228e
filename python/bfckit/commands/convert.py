"""`bfckit.convert`."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import PurePath
from typing import Any, BinaryIO, Literal, TypeAlias

from bfckit._core.errors import OptionError
from bfckit.allocators.numpy_blocks import outside_the_pool
from bfckit.commands.conversion_sources import choose_traces, load
from bfckit.model.heap import Heap
from bfckit.model.trace import Trace
from bfckit.readers.folder import profile_at
from bfckit.readers.source import Source
from bfckit.reporters.files import standard_output, write_whole

Format: TypeAlias = Literal["binary", "text", "json", "csv", "perfetto"]

_ENDINGS = {
    "binary": (".pb", ".binpb", ".dump"),
    "text": (".txtpb", ".pbtxt", ".textproto"),
    "json": (".json",),
    "csv": (".csv",),
    "perfetto": (".pftrace", ".perfetto-trace"),
}
_COMPRESSIONS = (".gz", ".xz", ".bz2", ".zst")
_LONGEST_WRITE = 1 << 17
"""What the slowest compressor takes in well under a second."""


@outside_the_pool
def convert(
    source: Source | Heap | Trace,
    destination: str | os.PathLike[str],
    *,
    to: Format | None = None,
    message: str | None = None,
    allocator_name: str | None = None,
    incident: int | None = None,
) -> None:
    """Write the same data in another format. The file is written whole or not at all, never over the source.

    Args:
        source: A path, `-`, bytes, a message, a `Heap` or a `Trace`. A file may hold a log, or a message
            in binary, text format or JSON.
        destination: A path, or `-` for standard output. A last ending such as `.gz` compresses it.
        to: The format. By default, the destination's ending tells.
        message: The name of the message in the source, such as `StepStats`, if the content cannot tell.
        allocator_name: Which allocator's trace to write as CSV or for Perfetto. By default, all.
        incident: Which heap of a log that has several, counted from 1.
    """
    endings = [ending.lower() for ending in PurePath(destination).suffixes]
    compression = endings.pop()[1:] if endings and endings[-1] in _COMPRESSIONS else None
    form = _choose_format(to, endings[-1] if endings else None)
    is_export = form in ("csv", "perfetto")
    if destination == "-" and form in ("binary", "perfetto") and sys.stdout and sys.stdout.isatty():
        raise OptionError(f"the {form} format is not for a terminal; name a file, or use a pipe")

    content: Any = [source] if isinstance(source, Trace) else source
    if not isinstance(source, Heap | Trace):
        source = profile_at(source)
        content = load(source, message=message, incident=incident, as_model=is_export)
    if allocator_name is not None:
        if not (is_export and isinstance(content, list)):
            raise OptionError("--allocator chooses among a profile's traces, for CSV or Perfetto")
        content = choose_traces(content, allocator_name)

    blocks = iter(_export(content, form) if is_export else _message_blocks(content, form))
    # Once there is a file to clean up, Ctrl-C waits for any call into C. The longest make the first block.
    first = next(blocks, b"")
    with _output(destination, compression, source) as stream:
        for block in chain([first], blocks):
            rest = memoryview(block)
            # Under PYTHONUNBUFFERED, a write that fills the disk takes a part and raises nothing.
            while rest:
                rest = rest[stream.write(rest[:_LONGEST_WRITE]) :]


def _choose_format(to: str | None, ending: str | None) -> str:
    if to is not None and to not in _ENDINGS:
        raise OptionError(f"there is no format {to!r}; choose one of {', '.join(_ENDINGS)}")
    form = to or next((name for name, endings in _ENDINGS.items() if ending in endings), None)
    if form is None:
        usual = ", ".join(endings[0] for endings in _ENDINGS.values())
        raise OptionError(
            f"the output's name does not tell its format; end it with one of {usual}, or use --to"
        )
    return form


def _export(content: Heap | list[Trace], form: str) -> Iterable[bytes]:
    from bfckit.reporters.exports.perfetto import perfetto_blocks
    from bfckit.reporters.exports.table import csv_blocks

    if form == "csv":
        return csv_blocks([content] if isinstance(content, Heap) else content)
    if isinstance(content, Heap):
        raise OptionError("Perfetto shows events in time, and a heap is one moment; convert a profile")
    return perfetto_blocks(content)


def _message_blocks(content: Any, form: str) -> Iterable[bytes]:
    from bfckit.reporters.exports.forms import json_blocks, text_blocks

    if isinstance(content, Heap):
        content = content.to_memory_dump()
    elif isinstance(content, list):
        content = content[0].to_xspace()
    if form == "binary":
        return [content.to_bytes()]
    return text_blocks(content) if form == "text" else json_blocks(content)


@contextmanager
def _output(destination: str | os.PathLike[str], compression: Any, source: object) -> Iterator[BinaryIO]:
    from xopen import xopen

    if destination == "-":
        with standard_output() as output:
            yield output.buffer
        return
    with write_whole(destination, [source], over_any_file=True) as stream:
        if compression is None:
            yield stream
            return
        with (
            open(stream.fileno(), "wb", closefd=False) as view,
            xopen(view, "wb", format=compression, threads=0) as compressed,
        ):
            yield compressed
