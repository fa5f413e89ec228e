"""Real training traces, beside mimalloc."""

import ctypes
import os
from collections.abc import Iterator
from pathlib import Path

import bfckit
from conformance.benchmarks.passes import Passes, our_pool, require_served, time_settled, training_traces
from conformance.benchmarks.row import Row, Samples
from conformance.oracle.allocator import NativeAllocator
from conformance.oracle.compiler import compiled

# Like the pool, it is to give no page back. Release 2.1 renamed the option.
KEEP_PAGES = {"MIMALLOC_ALLOW_DECOMMIT": "0", "MIMALLOC_PAGE_RESET": "0", "MIMALLOC_PURGE_DELAY": "-1"}


def measure(
    trace: bfckit.Trace, mimalloc: NativeAllocator, pool: bfckit.Allocator
) -> tuple[Samples, Samples]:
    sides = Passes(trace, lambda: mimalloc), Passes(trace, lambda: pool)

    def check() -> None:
        for side in sides:
            require_served(trace, side.addresses)

    return time_settled(*sides, rounds=101, check=check)


def rows(*profiles: str) -> Iterator[Row]:
    os.environ.update(KEEP_PAGES)
    library = ctypes.CDLL(str(compiled(Path(__file__).with_suffix(".cc"), "system", "-lmimalloc")))
    peer = "mimalloc " + ".".join(str(library.mi_version()))
    for name, trace, limit in training_traces(profiles):
        yield Row(
            f"Replay, {name}", peer, *measure(trace, NativeAllocator(library), our_pool(limit)), target=1
        )
