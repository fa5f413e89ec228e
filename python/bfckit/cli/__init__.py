"""The command line. It parses options and calls the library; each command imports only what it uses."""

import argparse
import os
import signal
from collections.abc import Callable, Sequence

from bfckit._core.errors import BfckitError
from bfckit.cli import convert, diff, explain, fit, replay, run
from bfckit.cli.output import complain, drop_unwritten
from bfckit.signals import handling

COMMANDS = (explain, run, replay, fit, diff, convert)

BAD_INPUT = 2
# What a shell gives for a process that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
CLOSED_PIPE = 141


class _ShowVersion(argparse.Action):
    """Unlike argparse's own action, this looks the version up only when it is asked for."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"bfckit {version('bfckit')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bfckit",
        description="See why a TensorFlow or JAX job ran out of memory, and what would fit.",
        epilog="To see a report now, run: bfckit explain --demo",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(commands.add_parser).set_defaults(run=command.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        status = _run(build_parser().parse_args(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    except (BfckitError, OSError, MemoryError) as error:
        complain(error)
        status = CLOSED_PIPE if isinstance(error, BrokenPipeError) else BAD_INPUT
    drop_unwritten()
    return status


def _run(options: argparse.Namespace) -> int:
    command: Callable[[argparse.Namespace], int] = options.run
    if command is run.run:  # Its job has the environment and the signals.
        return command(options)
    # NumPy's import starts a thread for each core, for linear algebra that bfckit never does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python's own handler would wait for a call into protobuf or NumPy, which can take many seconds.
    with handling(signal.SIGINT, signal.SIG_DFL, instead_of=signal.default_int_handler):
        return command(options)
