"""Opens whatever a reader is given, and names it in every error."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, BinaryIO, Protocol, TypeAlias, runtime_checkable

from bfckit._core.errors import InputError
from bfckit.readers import limits
from bfckit.readers.kinds import Kind

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_HEAD_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 18
"""Small enough to stay in the processor's cache while a log is decoded and scanned."""
_KIND_OF_MESSAGE = {"MemoryDump": Kind.DUMP, "XSpace": Kind.PROFILE, "RunMetadata": Kind.RUN_METADATA}


@runtime_checkable
class Message(Protocol):
    def to_bytes(self) -> bytes: ...
    def to_builder(self) -> object: ...


@runtime_checkable
class Builder(Protocol):
    def build(self) -> Message: ...


@runtime_checkable
class ProtobufMessage(Protocol):
    def SerializeToString(self) -> bytes: ...


_BuiltSource: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | Message | ProtobufMessage
Source: TypeAlias = _BuiltSource | Builder


class Input:
    """Decompressed bytes, of which `head` is already read so that their kind can be told."""

    def __init__(
        self, stream: BinaryIO, stored: BinaryIO, stored_bytes: int, declared_kind: Kind | None = None
    ) -> None:
        self._stream = stream
        self._stored = stored
        self.stored_bytes = stored_bytes
        self.declared_kind = declared_kind
        """Known without a look at the bytes, because they come from a message."""
        self.on_block: Callable[[int], None] | None = None
        """Is told how far the reading is: in stored bytes, or in those that came if they are from a pipe."""
        self.head = self._read_block(_HEAD_BYTES)

    def blocks(self, most_bytes: int) -> Iterator[bytes]:
        """Give all the bytes, once. A file that is too large as it is stored is refused unread."""
        limits.check_size(self.stored_bytes, most_bytes)
        return self._blocks(most_bytes)

    def _blocks(self, most_bytes: int) -> Iterator[bytes]:
        block, length = self.head, 0
        while block:
            length += len(block)
            limits.check_size(length, most_bytes)
            yield block
            if self.on_block:
                self.on_block(self._stored.tell() if self.stored_bytes else length)
            block = self._read_block(_BLOCK_BYTES)

    def read_all(self) -> "NDArray[np.uint8]":
        import numpy as np

        blocks = self.blocks(limits.MOST_BYTES)
        data, length = np.empty(self.stored_bytes, np.uint8), 0
        for block in blocks:
            end = length + len(block)
            if end > len(data):
                data.resize(end + end // 8, refcheck=False)
            data[length:end] = np.frombuffer(block, np.uint8)
            length = end
        return data[:length]

    def _read_block(self, length: int) -> bytes:
        try:
            return self._stream.read(length)
        except EOFError as error:
            stored = f" at byte {self.stored_bytes:,}" if self.stored_bytes else " early"
            raise InputError(f"is cut short: its compressed data ends{stored}") from error
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has an error class of its own
            raise InputError(f"cannot be read or decompressed: {error}") from error


@contextmanager
def open_input(source: Source, *, may_be_empty: bool = False) -> Iterator[Input]:
    """Open a source, and put its name before any `InputError` that is raised while it is open."""
    if isinstance(source, Builder):
        source = source.build()
    name = display_name(source)
    try:
        with ExitStack() as stack:
            file = _open(source, stack)
            if not (file.head or file.declared_kind or may_be_empty):
                raise InputError("is empty")
            yield file
    except InputError as error:
        raise InputError(f"{name} {error}") from error.__cause__


def display_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        return "standard input" if source == "-" else path if path and path.isprintable() else repr(path)
    if isinstance(source, bytes | bytearray | memoryview):
        return "the data"
    if isinstance(source, Message | ProtobufMessage):
        return f"the {type(source).__name__}"
    raise TypeError(f"expected a path, bytes or a message, not {type(source).__name__}")


def message_input(message: Message | ProtobufMessage) -> Input:
    data = message.to_bytes() if isinstance(message, Message) else message.SerializeToString()
    stream = io.BytesIO(data)
    return Input(stream, stream, len(data), _KIND_OF_MESSAGE.get(type(message).__name__, Kind.OTHER))


def _open(source: _BuiltSource, stack: ExitStack) -> Input:
    from xopen import xopen

    if isinstance(source, Message | ProtobufMessage):
        return message_input(source)
    stream: BinaryIO
    if isinstance(source, bytes | bytearray | memoryview):
        stream, stored_bytes = io.BytesIO(source), memoryview(source).nbytes
    elif source == "-":
        if sys.stdin is None:
            raise InputError("is closed")
        stream, stored_bytes = sys.stdin.buffer, 0
    else:
        # xopen trusts a name over the content, so it gets the file without its name.
        descriptor = stack.enter_context(_open_path(source)).fileno()
        stream = stack.enter_context(open(descriptor, "rb", closefd=False))  # noqa: SIM115
        stored_bytes = os.fstat(descriptor).st_size
    try:
        return Input(xopen(stream, "rb", threads=0), stream, stored_bytes)
    except (ImportError, OSError) as error:
        raise InputError(f"cannot be read or decompressed: {error}") from error


def _open_path(path: str | os.PathLike[str]) -> BinaryIO:
    if os.path.isdir(path):
        raise InputError("is a folder, not a file")
    try:
        return open(path, "rb", buffering=0)
    except FileNotFoundError as error:
        raise InputError("does not exist") from error
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be opened: {getattr(error, 'strerror', error)}") from error
