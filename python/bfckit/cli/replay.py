"""`bfckit replay`."""

import argparse
from collections.abc import Callable

from bfckit.cli.options import limit_option
from bfckit.cli.output import add_output_options, show_and_save

DOES_NOT_FIT = 1


def add_parser(new_parser: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = new_parser(
        "replay",
        help="run a profile's requests again, and say whether they fit",
        description="Run a profile's requests again on bfckit's allocator. Exits with 1 if they do not fit.",
    )
    parser.add_argument(
        "profile", metavar="PROFILE", help="an .xplane.pb file, a folder with one, or a RunMetadata"
    )
    parser.add_argument("--allocator", metavar="NAME", help="which allocator, if the profile has several")
    parser.add_argument("--keep-going", action="store_true", help="carry on past failed requests")
    add_output_options(parser)
    settings = parser.add_argument_group(
        "allocator options", "Each one that is left out stays as it was recorded."
    )
    switch = argparse.BooleanOptionalAction
    settings.add_argument("--limit", metavar="SIZE", help="the most that the pool may grow to, such as 12GiB")
    settings.add_argument("--allow-growth", action=switch, help="grow the pool as needed, or take it whole")
    settings.add_argument("--garbage-collection", action=switch, help="give back free regions before failing")
    settings.add_argument(
        "--fragmentation-fraction",
        type=float,
        metavar="SHARE",
        help="split off a chunk's unused tail from this share of the limit; 0 means from 128 MiB",
    )
    settings.add_argument(
        "--spatial-partitioning",
        action="store_true",
        help="serve one fixed region from both ends, as XLA can",
    )
    return parser


def run(options: argparse.Namespace) -> int:
    from bfckit.commands.replay import replay

    result = replay(
        options.profile,
        allocator_name=options.allocator,
        limit=limit_option(options.limit),
        allow_growth=options.allow_growth,
        garbage_collection=options.garbage_collection,
        fragmentation_fraction=options.fragmentation_fraction,
        enable_spatial_partitioning=options.spatial_partitioning,
        keep_going=options.keep_going,
    )
    show_and_save(result, options, [options.profile])
    return 0 if result.fits else DOES_NOT_FIT
