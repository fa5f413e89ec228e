"""Builders and messages, beside protobuf's own classes for the same schema."""

from collections.abc import Iterator
from typing import Any

from google.protobuf import __version__ as protobuf_release

import bfckit
from conformance import CORPUS
from conformance.benchmarks.rounds import duel, require_equal, statement
from conformance.benchmarks.row import Row

PEER = f"protobuf {protobuf_release}"
ROUNDS = 51
FIELDS = {
    "num_allocs": 1234,
    "bytes_in_use": 3 << 30,
    "peak_bytes_in_use": 5 << 30,
    "largest_alloc_size": 1 << 28,
    "fragmentation_metric": 0.25,
}
CONSTRUCT = f"Theirs({', '.join(f'{name}={value}' for name, value in FIELDS.items())})"
BUILD = f"Ours.new_builder(){''.join(f'.set_{name}({value})' for name, value in FIELDS.items())}.build()"


def classes(ours: Any) -> dict[str, Any]:
    return {"Ours": ours, "Theirs": type(ours.new_builder().build().to_protobuf())}


def round_trip(work: str, ours: Any, data: bytes, calls: int) -> Row:
    names = classes(ours) | {"data": data}
    codes = "Theirs.FromString(data).SerializeToString()", "Ours.parse_from(data).to_bytes()"
    require_equal("byte", *(list(eval(code, names)) for code in codes))
    theirs, ours = (statement(code, names, calls) for code in codes)
    return Row(work, PEER, *duel(theirs, ours, ROUNDS), target=1 / 1.2, aspect="parse and serialize")


def rows() -> Iterator[Row]:
    work, names = "A message of five fields", classes(bfckit.MemAllocatorStats)
    data = eval(CONSTRUCT, names).SerializeToString()
    require_equal("byte", list(data), list(eval(BUILD, names).to_bytes()))
    times = duel(statement(CONSTRUCT, names, 10_000), statement(BUILD, names, 10_000), ROUNDS)
    yield Row(work, PEER, *times, target=1 / 3, aspect="build")
    yield round_trip(work, bfckit.MemAllocatorStats, data, 10_000)
    dump = (CORPUS / "tf2.22" / "training.dump").read_bytes()
    yield round_trip(f"A real dump of {len(dump) / 1000:.0f} kB", bfckit.MemoryDump, dump, 500)
