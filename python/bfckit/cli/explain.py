"""`bfckit explain`."""

import argparse
import os
import sys
from collections.abc import Callable

from bfckit._core.errors import OptionError
from bfckit.cli.output import add_output_options, show_and_save
from bfckit.cli.progress import progress_bar

DEMO = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data", "demo.dump")


def add_parser(new_parser: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = new_parser(
        "explain",
        help="say why a job ran out of memory, and what to change",
        description="Say whether a memory failure killed the job, why it happened, and what to change. "
        "For a profile, say what held the memory at its peak, and whether it leaks.",
    )
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a log or a piece of one, a notebook, a dump, a profile, a folder, or - for standard input",
    )
    parser.add_argument("--demo", action="store_true", help="explain a real dump that comes with bfckit")
    add_output_options(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    if options.demo == bool(options.paths):
        raise OptionError("explain takes either paths (- for standard input) or --demo")

    from bfckit.commands.explain import explain, explain_paths
    from bfckit.readers import read_heap

    with progress_bar(sys.stderr) as progress:
        result = explain(read_heap(DEMO)) if options.demo else explain_paths(options.paths, progress)
    show_and_save(result, options, options.paths)
    return 0
