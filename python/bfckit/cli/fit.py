"""`bfckit fit`."""

import argparse
import os
import re
import sys
from collections.abc import Callable

from bfckit._core.errors import OptionError
from bfckit.cli.options import limit_option
from bfckit.cli.output import add_output_options, show_and_save
from bfckit.cli.progress import progress_bar


def add_parser(new_parser: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = new_parser(
        "fit",
        help="find the memory that a job needs, or the largest batch that fits",
        description="Find a job's minimum and safe limit, and rank the settings that lower them.",
        epilog="For the largest batch: bfckit fit 32=logs/a 64=logs/b --limit 16GiB",
    )
    parser.add_argument(
        "profiles",
        nargs="+",
        metavar="[BATCH=]PROFILE",
        help="an .xplane.pb file or a folder with one; or two or more, each with its batch",
    )
    parser.add_argument("--limit", metavar="SIZE", help="the limit to fit in, such as 16GiB")
    parser.add_argument("--allocator", metavar="NAME", help="which allocator, if a profile has several")
    add_output_options(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    source = _source(options.profiles)
    limit = limit_option(options.limit)

    from bfckit.commands.fit import fit

    with progress_bar(sys.stderr, "Searching") as progress:
        result = fit(source, limit=limit, allocator_name=options.allocator, progress=progress)
    show_and_save(result, options, [source] if isinstance(source, str) else source.values())
    return 0


def _source(arguments: list[str]) -> str | dict[int, str]:
    matches = [re.fullmatch(r"([0-9]{1,20})=(.+)", argument, re.DOTALL) for argument in arguments]
    if len(arguments) == 1 and (not matches[0] or os.path.exists(arguments[0])):
        return arguments[0]
    paths: dict[int, str] = {}
    for argument, match in zip(arguments, matches, strict=True):
        if match is None:
            raise OptionError(f"{argument!r} has no batch; write several profiles as in 32=logs/a 64=logs/b")
        if int(match[1]) in paths:
            raise OptionError(f"batch {int(match[1])} is given twice")
        # A shell leaves the tilde in 32=~/logs as it is.
        paths[int(match[1])] = os.path.expanduser(match[2])
    return paths
