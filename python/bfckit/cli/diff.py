"""`bfckit diff`."""

import argparse
from collections.abc import Callable

from bfckit.cli.output import add_output_options, show_and_save


def add_parser(new_parser: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = new_parser(
        "diff",
        help="list what grew between two dumps, logs or profiles",
        description="List what grew from A to B, by size and by op, largest first.",
    )
    parser.add_argument(
        "before", metavar="A", help="a dump, a log, a profile, a folder, or - for standard input"
    )
    parser.add_argument("after", metavar="B", help="the same; it need not be of the same kind")
    parser.add_argument(
        "--allocator", metavar="NAME", help="which one; by default, the one that changed most"
    )
    parser.add_argument(
        "--at", choices=["peak", "end"], default="peak", help="a profile's moment (default: %(default)s)"
    )
    add_output_options(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    from pathlib import Path

    from bfckit.commands.diff import diff

    # As a plain string, a name could be taken for the text of a log.
    before, after = (name if name in ("-", "") else Path(name) for name in (options.before, options.after))
    result = diff(before, after, allocator_name=options.allocator, at=options.at)
    show_and_save(result, options, [options.before, options.after])
    return 0
