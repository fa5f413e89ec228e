"""`bfckit run`."""

import argparse
import signal
import sys
from collections.abc import Callable

from bfckit._core.errors import OptionError
from bfckit.cli.output import add_output_options, complain, save_page, show


def add_parser(new_parser: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = new_parser(
        "run",
        help="run a job, and explain any memory failure",
        usage="bfckit run [-h] [--cpu-limit SIZE] [--json] [--html FILE] -- COMMAND ...",
        description="Run a job with the settings that leave full evidence, and explain any memory failure "
        "on standard error. Its input, output, signals and exit status pass through. "
        "With --json, standard output has only the JSON, and the job's goes to standard error.",
    )
    parser.add_argument(
        "--cpu-limit",
        metavar="SIZE",
        help="rehearse a limit without a GPU: cap TensorFlow's CPU tensors at this size, such as 8GiB",
    )
    add_output_options(parser)
    parser.add_argument(
        "command", nargs=argparse.REMAINDER, metavar="COMMAND", help="such as python train.py"
    )
    return parser


def run(options: argparse.Namespace) -> int:
    command = options.command[1:] if options.command[:1] == ["--"] else options.command
    if not command:
        raise OptionError("run needs a command, as in: bfckit run -- python train.py")
    if not hasattr(signal, "sigtimedwait"):
        raise OptionError("run needs Linux or WSL; set TF_CPP_MIN_LOG_LEVEL=0, keep the log, and use explain")

    from bfckit.commands.job.process import STDERR, STDOUT, end_like, signals_held
    from bfckit.commands.job.settings import parse_cpu_limit

    with signals_held():  # A library may start threads as it is imported.
        from bfckit.commands.run import run_job

    limit = None if options.cpu_limit is None else parse_cpu_limit(options.cpu_limit)
    job = run_job(command, cpu_limit_bytes=limit, stdout=STDERR if options.json else STDOUT)
    # A job that succeeds, or that someone stops, needs no word from us. Nor may a report change its status.
    was_stopped = -job.status in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE)
    try:
        if options.json:
            show(job.explanation, options)
        elif job.explanation.found_failure or (job.status and not was_stopped):
            print("\n" * (1 + job.ends_mid_line) + "--- bfckit ---", file=sys.stderr)
            show(job.explanation, options, sys.stderr)
    except OSError as error:
        complain(error)
    try:
        save_page(job.explanation, options, command)
    except (OptionError, OSError) as error:
        complain(error)
    return end_like(job.status)
