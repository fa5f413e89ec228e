"""`bfckit explain`."""

import argparse
import os
from collections.abc import Callable

from bfckit._core.errors import OptionError
from bfckit.cli.output import add_output_options, show

DEMO = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data", "demo.dump")


def add_parser(new_parser: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = new_parser(
        "explain",
        help="show what holds the memory in a dump",
        description="Show what holds the memory in the dumps of a job run with TF_BFC_MEMORY_DUMP=PREFIX.",
    )
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="a dump; those with equal heaps are shown once"
    )
    parser.add_argument("--demo", action="store_true", help="explain a real dump that comes with bfckit")
    add_output_options(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    if options.demo == bool(options.paths):
        raise OptionError("explain takes either the path of a dump or --demo")

    from bfckit.commands.explain import explain
    from bfckit.readers import read_heap

    show(explain(options.paths or read_heap(DEMO)), options)
    return 0
