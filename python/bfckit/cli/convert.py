"""`bfckit convert`."""

import argparse
from collections.abc import Callable


def add_parser(new_parser: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = new_parser(
        "convert",
        help="write a dump, a log or a profile in another format",
        description="Write the same data in another format, whole or not at all.",
    )
    parser.add_argument(
        "source",
        metavar="IN",
        help="a message in any of its forms, a log, a folder with one profile, or - for standard input",
    )
    parser.add_argument(
        "destination",
        metavar="OUT",
        help="a .pb, .txtpb, .json, .csv or .pftrace file, or - for standard output",
    )
    parser.add_argument(
        "--to",
        choices=["binary", "text", "json", "csv", "perfetto"],
        help="the format, if the ending of OUT does not tell it",
    )
    parser.add_argument(
        "--message", metavar="NAME", help="the message in IN, such as StepStats, if its content does not tell"
    )
    parser.add_argument(
        "--allocator", metavar="NAME", help="which trace to write as CSV or for Perfetto; by default, all"
    )
    parser.add_argument("--incident", type=int, metavar="N", help="which heap, if a log has several")
    return parser


def run(options: argparse.Namespace) -> int:
    from bfckit.commands.convert import convert

    convert(
        options.source,
        options.destination,
        to=options.to,
        message=options.message,
        allocator_name=options.allocator,
        incident=options.incident,
    )
    return 0
