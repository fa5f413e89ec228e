"""The command line. It parses options and calls the library; each command imports only what it uses."""

import argparse
import os
import sys
from collections.abc import Sequence

from bfckit._core.errors import BfckitError
from bfckit.cli import convert, diff, explain, fit, replay, run
from bfckit.cli.output import complain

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
        options = build_parser().parse_args(arguments)
        if options.run is not run.run:  # A job would inherit the setting.
            # NumPy's import starts a thread for each core, for linear algebra that bfckit never does.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        status: int = options.run(options)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more at exit, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except (BfckitError, OSError) as error:
        complain(error)
        return BAD_INPUT
    return status
