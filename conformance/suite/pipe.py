"""The runner's end of the pipe protocol, which docs/testees.md describes."""

import os
import select
import shlex
import struct
import subprocess
import time
from collections.abc import Sequence
from typing import NamedTuple

from conformance.suite import SuiteError

_LENGTH = struct.Struct("<I")
_LARGEST_FRAME = 64 << 20
_REQUIRED_FEATURES = {"binary", "fields"}
FEATURES = ["binary", "fields", "delimited", "json", "text", "builders"]


class Reply(NamedTuple):
    """`status` is the testee's first line, or `crashed` if it ended without one."""

    status: str
    body: bytes

    def __str__(self) -> str:
        shown = self.body[:200].decode(errors="replace")
        return f"{self.status} {shown!r}" if shown else self.status


class Testee:
    """A program under test. After a crash, the next request starts it again."""

    __test__ = False

    def __init__(self, name: str, command: Sequence[str], timeout_seconds: float = 60) -> None:
        self.name = name
        self._command = command
        self._timeout_seconds = timeout_seconds
        self._process: subprocess.Popen[bytes] | None = None
        reply = self.ask("features")
        self.features = set(reply.body.decode(errors="replace").split())
        if reply.status != "ok" or not _REQUIRED_FEATURES <= self.features <= set(FEATURES):
            raise self._give_up(f"answered `features` with {reply}, not with some of {' '.join(FEATURES)}")

    def ask(self, line: str, body: bytes = b"") -> Reply:
        frame = line.encode() + b"\n" + body
        self._deadline = time.monotonic() + self._timeout_seconds
        process = self._process or self._start()
        try:
            self._write(_LENGTH.pack(len(frame)) + frame)
            prefix = self._read(_LENGTH.size)
            (length,) = _LENGTH.unpack(prefix)
            if length > _LARGEST_FRAME:
                raise self._give_up(f"wrote {prefix!r}, which is no frame's length; log to stderr instead")
            status, _, rest = self._read(length).partition(b"\n")
        except (BrokenPipeError, EOFError):
            self.close()
            return Reply("crashed", f"exit status {process.returncode}".encode())
        except TimeoutError:
            raise self._give_up(f"gave no answer to `{line}` in {self._timeout_seconds:g} s") from None
        return Reply(status.decode(errors="replace"), rest)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            try:
                process.communicate(timeout=2)
            except subprocess.TimeoutExpired:
                with process:
                    process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        try:
            process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise SuiteError(f"cannot start `{shlex.join(self._command)}`: {error.strerror}") from None
        assert process.stdin is not None
        assert process.stdout is not None
        self._process, self._requests, self._replies = process, process.stdin, process.stdout
        os.set_blocking(self._requests.fileno(), False)
        return process

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            self._wait([], [self._requests.fileno()])
            rest = rest[os.write(self._requests.fileno(), rest) :]

    def _read(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            self._wait([self._replies.fileno()], [])
            if not (block := os.read(self._replies.fileno(), count - len(data))):
                raise EOFError
            data += block
        return bytes(data)

    def _wait(self, to_read: list[int], to_write: list[int]) -> None:
        if not any(select.select(to_read, to_write, [], max(0, self._deadline - time.monotonic()))):
            raise TimeoutError

    def _give_up(self, reason: str) -> SuiteError:
        self.close()
        return SuiteError(f"the {self.name} testee {reason}")
