"""A job's process: its signals and its end."""

import os
import re
import resource
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from bfckit._core.errors import InputError
from bfckit.commands.job.relay import Relay

STDOUT, STDERR = 1, 2

_PASSED_ON = {
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGABRT, signal.SIGALRM),
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH),
}
_WATCHED = {*_PASSED_ON, signal.SIGCHLD}
_TICK_SECONDS = 0.25


@contextmanager
def signals_held() -> Iterator[set[int | signal.Signals]]:
    """Hold the job's signals back, and yield the earlier mask. Threads started meanwhile never take them."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _WATCHED)
    try:
        yield mask
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def run_process(
    command: Sequence[str],
    environment: Mapping[str, str],
    *,
    stdout: int,
    listen: Callable[[bytes, int], None],
    tick: Callable[[], None],
) -> tuple[int, bool]:
    """Return the job's status, negative for a signal, and whether it left standard error mid-line.

    `listen` gets each piece of output with the number of its stream, from one thread per stream.
    The calling thread must be the only one that takes signals.
    """
    errors = Relay(STDERR, listen)
    # Streams that end in one place share a relay, which keeps their order.
    output = errors if os.path.sameopenfile(stdout, STDERR) else Relay(stdout, listen)
    relays = {errors, output}
    with signals_held() as mask:
        process = _start(command, environment, output, errors, mask)
        for relay in relays:
            relay.start()
        while process.poll() is None:
            _pass_on(signal.sigtimedwait(_WATCHED, _TICK_SECONDS), process, relays)
            tick()
        while signal.sigtimedwait(_WATCHED, 0):
            pass  # These were meant for the job, and came too late.
    for relay in relays:
        relay.finish()
    return process.returncode, errors.ends_mid_line


def _start(
    command: Sequence[str],
    environment: Mapping[str, str],
    output: Relay,
    errors: Relay,
    mask: set[int | signal.Signals],
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            command,
            env=environment,
            stdout=output.job_end,
            stderr=errors.job_end,
            close_fds=False,
            preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_SETMASK, mask),
        )
    except OSError as error:
        raise InputError(f"cannot run {command[0]!r}: {error.strerror}") from error


def _pass_on(
    received: "signal.struct_siginfo | None", process: "subprocess.Popen[bytes]", relays: set[Relay]
) -> None:
    if received is None or received.si_signo == signal.SIGCHLD:
        return
    # The terminal sends Ctrl-C to the job too, and a second one would cut its cleanup short.
    if received.si_signo in (signal.SIGINT, signal.SIGQUIT) and received.si_code > 0:
        return
    if received.si_signo == signal.SIGWINCH:
        for relay in relays:
            relay.copy_window_size()
    process.send_signal(received.si_signo)


def count_kernel_kills() -> int | None:
    """Return how many processes the kernel's OOM killer has ended on this machine."""
    with suppress(OSError):
        if match := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return int(match[1])
    return None


def end_like(status: int) -> int:
    """Return the job's exit status, or die of the signal that it died of: a shell tells the two apart."""
    if status >= 0:
        return status
    # A core file of bfckit would replace the job's.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        signal.signal(-status, signal.SIG_DFL)
    os.kill(os.getpid(), -status)
    return 128 - status
