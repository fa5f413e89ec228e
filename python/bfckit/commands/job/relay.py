"""Passes one of a job's output streams on, byte for byte, and shows it to a listener."""

import fcntl
import os
import select
import termios
import threading
import tty
from collections.abc import Callable
from contextlib import suppress

_BLOCK_BYTES = 1 << 16
_POLL_SECONDS = 0.1
# Enough to empty any pipe or terminal. What comes after that is from a process that the job left running.
_MOST_LATE_READS = 32


class Relay:
    """The job writes to `job_end`, which is a terminal if the destination is one.

    A job that saw a pipe in place of a terminal would hold its output back and drop its progress bars.
    """

    def __init__(self, destination: int, listen: Callable[[bytes, int], None]) -> None:
        self._destination = destination
        self._listen = listen
        self._is_terminal = os.isatty(destination)
        self._source, self.job_end = os.openpty() if self._is_terminal else os.pipe()
        self._job_ended = False
        self._late_reads = 0
        self._thread = threading.Thread(target=self._pump, daemon=True)
        self._closing = threading.Lock()
        self._is_open = True
        self.ends_mid_line = False
        if self._is_terminal:
            tty.setraw(self.job_end)
            self.copy_window_size()

    def copy_window_size(self) -> None:
        with self._closing, suppress(OSError):
            if self._is_terminal and self._is_open:
                size = fcntl.ioctl(self._destination, termios.TIOCGWINSZ, bytes(8))
                fcntl.ioctl(self._source, termios.TIOCSWINSZ, size)

    def start(self) -> None:
        os.close(self.job_end)
        self._thread.start()

    def finish(self) -> None:
        """Pass on what the job wrote last."""
        self._job_ended = True
        self._thread.join()

    def _pump(self) -> None:
        while block := self._read():
            self._listen(block, self._destination)
            self.ends_mid_line = not block.endswith(b"\n")
            if not self._write(block):
                break
        # If the destination has closed, this gives the job the broken pipe that it would have met.
        with self._closing:
            self._is_open = False
            os.close(self._source)

    def _read(self) -> bytes:
        while True:
            is_late = self._job_ended
            is_ready = any(select.select([self._source], [], [], _POLL_SECONDS))
            if is_late and (not is_ready or self._late_reads == _MOST_LATE_READS):
                self._hand_over()
                return b""
            if is_ready:
                self._late_reads += is_late
                try:
                    return os.read(self._source, _BLOCK_BYTES)
                except OSError:  # how a terminal says that its other end has closed
                    return b""

    def _write(self, block: bytes) -> bool:
        while block:
            try:
                block = block[os.write(self._destination, block) :]
            except BlockingIOError:
                select.select([], [self._destination], [])
            except OSError as error:
                # The job meets a broken pipe whatever the cause, so any other is named here.
                if not isinstance(error, BrokenPipeError):
                    with suppress(OSError):
                        os.write(2, f"bfckit: cannot write the job's output: {error.strerror}\n".encode())
                return False
        return True

    def _hand_over(self) -> None:
        """A process that the job left running keeps its output, and bfckit does not wait for it."""
        with suppress(OSError):
            moves = [(os.POSIX_SPAWN_DUP2, self._source, 0), (os.POSIX_SPAWN_DUP2, self._destination, 1)]
            os.posix_spawnp(
                "cat", ["cat"], os.environ, file_actions=[*moves, (os.POSIX_SPAWN_CLOSE, 2)], setsigmask=()
            )
