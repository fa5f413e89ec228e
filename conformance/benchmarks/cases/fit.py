"""`bfckit fit` on real training profiles, beside xprof's memory view."""

from collections.abc import Iterator

from conformance.benchmarks.commands import bfckit_command, xprof_view
from conformance.benchmarks.profiles import training_profiles
from conformance.benchmarks.rounds import duel
from conformance.benchmarks.row import Row, format_megabytes, release


def rows(*profiles: str) -> Iterator[Row]:
    for name, path in training_profiles(profiles).items():
        times = duel(xprof_view(path), bfckit_command("fit", path), rounds=7)
        yield Row(
            f"`fit`, {name}, {format_megabytes(path.stat().st_size)}", f"xprof {release('xprof')}", *times
        )
