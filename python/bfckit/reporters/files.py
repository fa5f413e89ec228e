"""Writes a file whole or not at all, and names the destination in any error."""

import errno
import os
import signal
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from bfckit._core.errors import OptionError
from bfckit.signals import handling

_STANDARD_INPUT = 0
_PAGE_START = b"<!doctype html>"


@contextmanager
def write_whole(
    path: str | os.PathLike[str], inputs: Iterable[object] = (), *, over_any_file: bool = False
) -> Iterator[BinaryIO]:
    """Give a stream whose content becomes the file at `path` only if the block ends without an error.

    A file that is there keeps its permissions, a link is followed, and a device or a pipe is written to.

    Args:
        inputs: What was read. Paths, and `-` for standard input, are never written over; others are ignored.
        over_any_file: Without it, only a web page or an empty file is replaced.
    """
    name = os.fspath(path)
    if not name or path == "-" or "\0" in name:
        raise OptionError(f"{name!r} is not a name for a file to write")
    with naming_errors(name):
        existing = _status(name)
        if existing and not stat.S_ISREG(existing.st_mode):
            with open(name, "wb") as stream:
                yield stream
            return
        if existing:
            _check_replaceable(name, existing, inputs)
            # In `explain --html train.log dump_*`, the log was meant as an input.
            if existing.st_size and not (over_any_file or _is_page(name)):
                raise OptionError(f"{name} is not a web page, so it is not written over; choose another name")
        elif not os.path.basename(name):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        with _replacing(Path(os.path.realpath(name)), existing) as stream:
            yield stream


@contextmanager
def standard_output() -> Iterator[TextIO]:
    with naming_errors("standard output"):
        if sys.stdout is None:
            raise OSError(errno.EBADF, "it is closed")
        sys.stdout.flush()
        yield sys.stdout
        sys.stdout.flush()


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror or str(error)
        problem = type(error)(f"cannot write {name}: {reason[:1].lower()}{reason[1:]}")
        problem.errno = error.errno
        raise problem from None


def _status(file: str | os.PathLike[str] | int) -> os.stat_result | None:
    try:
        return os.stat(file)
    except (OSError, ValueError):
        return None


def _is_page(name: str) -> bool:
    if name.lower().endswith((".html", ".htm")):
        return True
    with open(name, "rb") as file:
        return file.read(len(_PAGE_START)) == _PAGE_START


def _check_replaceable(name: str, existing: os.stat_result, inputs: Iterable[object]) -> None:
    for source in inputs:
        if isinstance(source, str | os.PathLike):
            status = _status(_STANDARD_INPUT if source == "-" else source)
            if status and os.path.samestat(status, existing):
                raise OptionError(f"{name} is an input, so it is not written over; choose another name")
    # A rename would replace even a read-only file.
    if not os.access(name, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")


@contextmanager
def _replacing(target: Path, existing: os.stat_result | None) -> Iterator[BinaryIO]:
    draft = target.with_name(f".bfckit-{os.urandom(8).hex()}.part")
    mode = existing.st_mode & 0o777 if existing else 0o666
    with _removed_at_the_end(draft):
        with open(draft, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as stream:
            yield stream
            stream.flush()
            # Some file systems report a full disk only here.
            os.fsync(stream.fileno())
        if existing:
            draft.chmod(mode)  # the umask narrowed it
        os.replace(draft, target)


@contextmanager
def _removed_at_the_end(draft: Path) -> Iterator[None]:
    """Also if the end is a signal that would kill the process on the spot."""

    def remove() -> None:
        with suppress(OSError):
            draft.unlink()

    def remove_and_die(number: int, _: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.enter_context(handling(number, remove_and_die, instead_of=signal.SIG_DFL))
        stack.callback(remove)
        yield
