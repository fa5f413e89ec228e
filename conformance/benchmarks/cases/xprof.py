"""`bfckit explain` on a large profile, beside xprof's memory view, whose figures it must give."""

import json
import lzma
import tempfile
from collections.abc import Iterator
from pathlib import Path

import bfckit
from conformance import CORPUS
from conformance.benchmarks.commands import bfckit_command, xprof_view
from conformance.benchmarks.profiles import recorded_profile
from conformance.benchmarks.rounds import MismatchError, duel
from conformance.benchmarks.row import Row, format_megabytes, release
from conformance.jobs import Job

LARGE_JOB = Job("train transformer --batch 8 --steps 220 --profile from-start", 1024)
LEAST_BYTES = 100 * 10**6
# Our name for each figure, and xprof's.
FIGURES = {
    "peak_bytes": "peakBytesInUse",
    "allocation_count": "numAllocations",
    "deallocation_count": "numDeallocations",
    "lifetime_peak_bytes": "peakBytesUsageLifetime",
    "limit_bytes": "memoryCapacity",
}


def require_same_figures(path: Path) -> None:
    view, report = xprof_view(path), bfckit_command("explain", path, "--json")
    view()
    report()
    theirs = {
        name: [(summary | summary["peakStats"])[figure] for figure in FIGURES.values()]
        for name, summary in json.loads(view.output).items()
    }
    usages = json.loads(report.output)["usage"]
    ours = {usage["allocator_name"]: [usage[figure] for figure in FIGURES] for usage in usages}
    if ours != theirs:
        raise MismatchError(f"{', '.join(FIGURES)} of {path.name}: xprof has {theirs}, bfckit {ours}")


def rows(*profiles: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for packed in sorted(CORPUS.glob("*/*.xplane.pb.xz")):
            path = Path(folder, f"{packed.parent.name}_{packed.stem}")
            path.write_bytes(lzma.decompress(packed.read_bytes()))
            require_same_figures(path)
    peer = f"xprof {release('xprof')}"
    for path in [Path(each) for each in profiles] or [recorded_profile("large", LARGE_JOB)]:
        size = path.stat().st_size
        if size < LEAST_BYTES:
            raise bfckit.InputError(f"the targets are for a profile of 100 MB or more, which {path} is not")
        require_same_figures(path)
        work = f"`explain`, a profile of {format_megabytes(size)}"
        theirs, ours = xprof_view(path), bfckit_command("explain", path)
        yield Row(work, peer, *duel(theirs, ours, rounds=3), 10, "time")
        yield Row(work, peer, theirs.peak_bytes, ours.peak_bytes, 5, "peak memory", format_megabytes)
