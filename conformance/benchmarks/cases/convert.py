"""`convert` on a million rows, beside pandas for CSV and protobuf's own printer for text."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from google.protobuf import text_format

import bfckit
from conformance.benchmarks.rounds import Timed, duel, interleave
from conformance.benchmarks.row import Row, release
from conformance.browser.made import made_heap, made_trace

ROWS = 1_000_000


def write_csv(source: bfckit.Heap | bfckit.Trace, path: Path) -> None:
    source.to_pandas().to_csv(path)


def write_text(heap: bfckit.Heap, path: Path) -> None:
    path.write_text(text_format.MessageToString(heap.to_memory_dump().to_protobuf()))


def rows() -> Iterator[Row]:
    heap, trace = made_heap(ROWS), made_trace(ROWS)
    with tempfile.TemporaryDirectory() as folder:

        def converting(source: bfckit.Heap | bfckit.Trace | Path, name: str) -> Timed[object]:
            return Timed(partial(bfckit.convert, source, Path(folder, name)))

        pandas, protobuf = f"pandas {release('pandas')}", f"protobuf {release('protobuf')}"
        output = Path(folder, "peer")
        for work, peer, theirs, ours in (
            ("Heap to CSV", pandas, partial(write_csv, heap, output), converting(heap, "heap.csv")),
            ("Trace to CSV", pandas, partial(write_csv, trace, output), converting(trace, "trace.csv")),
            (
                "Heap to text format",
                protobuf,
                partial(write_text, heap, output),
                converting(heap, "heap.txtpb"),
            ),
        ):
            yield Row(work, peer, *duel(Timed(theirs), ours, rounds=3))
        for work, ours in {
            "Text format to a dump": converting(Path(folder, "heap.txtpb"), "heap.pb"),
            "Heap to JSON": converting(heap, "heap.json"),
            "JSON to a dump": converting(Path(folder, "heap.json"), "heap.pb"),
            "Trace to Perfetto": converting(trace, "trace.pftrace"),
        }.items():
            yield Row.alone(work, "", interleave(ours, rounds=1)[0])
