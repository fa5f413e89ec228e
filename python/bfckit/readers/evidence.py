"""Reads any mix of logs, dumps, profiles and folders."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

from bfckit._core.errors import InputError
from bfckit.model.evidence import Evidence, Profile
from bfckit.readers import limits
from bfckit.readers.folder import is_folder, job_files
from bfckit.readers.joining import Dumps, join_errors
from bfckit.readers.kinds import Kind, identify, kind_of
from bfckit.readers.logs.notebook import feed_notebook, is_notebook
from bfckit.readers.logs.reader import LogParser, as_utf8
from bfckit.readers.source import Input, Source, display_name, message_input, open_input

Progress: TypeAlias = Callable[[int, int | None], None]

_KINDS = (Kind.TEXT, Kind.DUMP, Kind.PROFILE, Kind.RUN_METADATA)
# How a dump or profile starts in text format or JSON. Looking here spares a log the import of protobuf.
_MESSAGE_START = re.compile(
    rb"""(?:\s|(?:\#|//|```)[^\n]*\n)* (?:\{\s*")? (?:allocator_?name "?\s*:\s* ["']
    | (?:bin_?summary|snap_?shot|planes|step_?stats) "?[\s:]* [\[\s]*\{ \s*["\w}]
    | chunk (?:"\s*:\s*\[)? [\s:]*\{\s*"? (?:address|size|requested_?size|bin|op_?name|in_?use) "?\s*:
    | stats "?[\s:]* \{\s*"? (?:num_?allocs|(?:peak_?)?bytes_?in_?use|largest_?alloc|fragmentation_?metric)
    | hostnames"\s*:\s*\[[^\]]*\],\s*"planes")""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Text:
    """A log itself, where a plain string would be a path."""

    text: str


def read_evidence(*sources: Source | Text, progress: Progress | None = None) -> Evidence:
    """Return all that the sources say about memory failures.

    Args:
        sources: Paths of files or folders, `-` for standard input, bytes, messages or `Text`.
        progress: Called with the stored bytes read so far, and with their total if that is known.
    """
    reading = _Reading(progress)
    reading.read(sources, may_find_nothing=False)
    return reading.finish()


class LogReader:
    """Reads a job's output as it is written."""

    def __init__(self, name: str | None = None) -> None:
        self._name = name
        self._parser = LogParser(name)
        self._problem: InputError | None = None

    def feed(self, data: bytes, channel: int = 0) -> None:
        """Take the next bytes of one of the job's streams. Output past a limit never disturbs the job."""
        try:
            if self._problem is None:
                self._parser.feed_lines(bytes(data), channel)
        except InputError as error:
            self._problem = error

    def finish(self, *sources: Source | Text, exit_status: int | None = None) -> Evidence:
        """Return the evidence, joined with that of other sources, such as a folder of dumps."""
        reading = _Reading(None)
        try:
            if self._problem:
                raise self._problem
            reading.add_log(self._parser.finish(exited_cleanly=exit_status == 0), self._name)
        except InputError as error:
            raise InputError(f"{self._name or 'the output'} {error}") from None
        reading.read(sources, may_find_nothing=True)
        return reading.finish()


def read_log(file: Input, name: str | None) -> Evidence:
    return _read_text(file.blocks(limits.MOST_LOG_BYTES), name)


def _read_text(blocks: Iterator[bytes], name: str | None) -> Evidence:
    parser, texts = LogParser(name), iter(as_utf8(blocks))
    head = next(texts, b"")
    if is_notebook(head):
        feed_notebook(chain([head], texts), parser)
    else:
        for text in chain([head], texts):
            parser.feed(text)
    return parser.finish()


class _Reading:
    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self._done_bytes = 0
        self._total_bytes: int | None = None
        self._logs: list[Evidence] = []
        self._dumps = Dumps()
        self._profiles: list[Profile] = []
        self._sources: list[str] = []
        self._skipped: list[str] = []
        self._has_content = False

    def read(self, sources: tuple[Source | Text, ...], may_find_nothing: bool) -> None:
        found = [job_files(each, self._skipped) if is_folder(each) else None for each in sources]
        files: list[Source | Text] = []
        for each, paths in zip(sources, found, strict=True):
            files += [each] if paths is None else paths
        if self._progress and all(isinstance(each, str | os.PathLike) and each != "-" for each in files):
            self._total_bytes = sum(_stat(each)[1] for each in files) or None
        seen: set[object] = set()
        for source, paths in zip(sources, found, strict=True):
            was_read = False
            for file in [source] if paths is None else paths:
                identity = _stat(file)[0]
                was_read |= identity in seen or self._read_one(file, is_chosen=paths is None)
                seen.add(identity)
            if not (was_read or may_find_nothing or isinstance(source, Text)):
                problem = f": {self._skipped[-1]}" if self._skipped else ""
                raise InputError(
                    f"{display_name(source)} is a folder with no log, dump or profile in it{problem}"
                )
        # A job may leave one of its two logs empty, but nothing at all is a mistake, not a clean run.
        first = next((file for file in files if not isinstance(file, Text)), None)
        if first is not None and not (self._has_content or may_find_nothing):
            raise InputError(f"{display_name(first)} is empty")

    def add_log(self, log: Evidence, name: str | None) -> None:
        self._logs.append(log)
        self._sources += [name] if name else []

    def finish(self) -> Evidence:
        failures = [failure for log in self._logs for failure in log.failures]
        return Evidence(
            failures=tuple(self._dumps.join(join_errors(failures) if len(self._logs) > 1 else failures)),
            other_failures=tuple(other for log in self._logs for other in log.other_failures),
            profiles=tuple(self._profiles),
            sources=tuple(self._sources),
            skipped=tuple(self._skipped),
        )

    def _read_one(self, source: Source | Text, is_chosen: bool) -> bool:
        """A file that was found in a folder, not chosen, may be anything and must stop nothing."""
        if isinstance(source, Text):
            self.add_log(_read_text(iter([source.text.encode("utf-8", "replace")]), None), None)
            self._has_content = True
            return True
        name = display_name(source) if isinstance(source, str | os.PathLike) else None
        try:
            with open_input(source, may_be_empty=True) as file:
                is_wanted = is_chosen or (identify(file.head) in _KINDS and not file.head.startswith(b"#!"))
                if is_wanted:
                    self._take(file, name)
                    self._has_content |= bool(file.head)
                self._done_bytes += file.stored_bytes
        except InputError as error:
            if is_chosen:
                raise
            self._skipped.append(str(error))
            return False
        return is_wanted

    def _take(self, file: Input, name: str | None) -> None:
        if self._progress:
            progress = self._progress
            file.on_block = lambda position: progress(self._done_bytes + position, self._total_bytes)
        kind = kind_of(file, *_KINDS)
        if kind is Kind.TEXT and _MESSAGE_START.match(b"".join(as_utf8([file.head[:4096]]))):
            from bfckit.readers.messages import message_in

            if (message := message_in(file, None)) is None:
                raise InputError("has a comment or a code fence before its message; take that away")
            return self._take(message_input(message), name)
        if kind is Kind.TEXT:
            self.add_log(read_log(file, name), name)
            return
        if kind is Kind.DUMP:
            from bfckit.readers.dump import heap_in

            self._dumps.add(heap_in(file), name)
        else:
            from bfckit.readers.profile import traces_in

            self._profiles.append(Profile(name, tuple(traces_in(file, kind))))
        self._sources += [name] if name else []


def _stat(source: object) -> tuple[object, int]:
    """Return what tells a file from all others, and its size."""
    if isinstance(source, str | os.PathLike) and source != "-":
        try:
            status = os.stat(source)
        except (OSError, ValueError):
            return object(), 0
        return (status.st_dev, status.st_ino or os.fspath(source)), status.st_size
    return object(), 0
