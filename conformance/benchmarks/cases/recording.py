"""What recording adds to a NumPy loop, beside what memray adds."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import memray
import numpy as np

import bfckit
from bfckit.sizes import format_size
from conformance.benchmarks.numpy_work import arithmetic
from conformance.benchmarks.rounds import Side, interleave, statement
from conformance.benchmarks.row import Row, format_seconds, release

# NumPy caches blocks below 1 KiB, so memray sees no event for them.
SIZES = (1024, 4096, 16384)


def under_memray(loop: Side) -> float:
    with tempfile.TemporaryDirectory() as folder, memray.Tracker(Path(folder, "capture.bin")):
        seconds = loop()
    return seconds


def on_pool(loop: Side, pool: bfckit.Allocator, records: bool) -> float:
    with (
        bfckit.numpy_allocator(bfckit.RecordingAllocator(pool) if records else pool),
        bfckit.annotate("loop"),
    ):
        return loop()


def rows() -> Iterator[Row]:
    for size in SIZES:
        loop, pool = statement("work()", {"work": arithmetic(size)}, 10_000), bfckit.BFCAllocator("1GiB")
        alone, traced, pooled, recorded = interleave(
            loop,
            partial(under_memray, loop),
            partial(on_pool, loop, pool, False),
            partial(on_pool, loop, pool, True),
            rounds=31,
        )
        # The pool's own cost is charged to the recorder, but not its gain. Noise can exceed both.
        added = np.maximum(recorded - np.minimum(alone, pooled), 1e-9)
        work = f"Arrays of {format_size(size)}, added to {format_seconds(float(np.median(alone)))}"
        yield Row(work, f"memray {release('memray')}", traced - alone, added, target=2)
