"""A dump of a million chunks: written beside TensorFlow, and read beside protobuf for Python."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import numpy as np
from google.protobuf import __version__ as protobuf_release
from numpy.typing import NDArray
from tensorflow.core.protobuf.bfc_memory_map_pb2 import MemoryDump

import bfckit
from conformance.benchmarks.passes import TENSORFLOW, replay, twin_pools
from conformance.benchmarks.rounds import Timed, duel, require_equal
from conformance.benchmarks.row import Row

CHUNKS = 1_000_000
COLUMNS = np.dtype([("address", "u8"), ("size", "i8"), ("requested_size", "i8"), ("in_use", "?")])
NAMES = COLUMNS.names or ()


def every_third_freed(count: int) -> bfckit.Trace:
    ids = np.arange(count)
    sizes = np.random.default_rng(0).integers(1, 8192, count)
    return bfckit.Trace.from_arrays(np.append(ids, ids[1::3]), np.append(sizes, np.zeros_like(ids[1::3])))


def protobuf_columns(data: bytes) -> NDArray[Any]:
    chunks = MemoryDump.FromString(data).chunk
    return np.fromiter(map(attrgetter(*NAMES), chunks), COLUMNS, len(chunks))


def require_heap(columns: NDArray[Any], heap: bfckit.Heap) -> None:
    # In a hole, TensorFlow leaves the request of an earlier use.
    columns["requested_size"] *= columns["in_use"]
    for name in NAMES:
        require_equal(name, columns[name], getattr(heap, name))


def rows() -> Iterator[Row]:
    their_pool, our_pool = twin_pools(8 << 30, allow_growth=False)
    # The rest of the pool is a chunk too.
    trace = every_third_freed(CHUNKS - 1)
    require_equal("address", replay(trace, their_pool), replay(trace, our_pool))
    their_write, our_write = Timed(their_pool.dump), Timed(lambda: our_pool.record_memory_map().to_bytes())
    write_times = duel(their_write, our_write, 11)

    data = bytes(their_write.result)
    their_read, our_read = Timed(lambda: protobuf_columns(data)), Timed(lambda: bfckit.read_heap(data))
    read_times = duel(their_read, our_read, 7, lambda: require_heap(their_read.result, our_read.result))
    require_heap(protobuf_columns(our_write.result), our_read.result)

    work = f"A dump of {our_read.result.chunk_count:,} chunks"
    yield Row(work, TENSORFLOW, *write_times, target=2, aspect="write")
    yield Row(work, f"protobuf {protobuf_release}", *read_times, target=20, aspect="read")
