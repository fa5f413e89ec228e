"""Times `convert` on a million rows, beside pandas for CSV and protobuf's own printer for text."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from google.protobuf import text_format

import bfckit
from bfckit.model.labels import Labels

ROWS = 1_000_000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    rows = np.arange(ROWS)
    size = (rows % 4093 + 1) * 256
    address = (0x7F00_0000_0000 + np.cumsum(size) - size).astype(np.uint64)
    in_use = rows % 2 == 0
    heap = bfckit.Heap(address=address, size=size, in_use=in_use, requested_size=size * in_use)
    trace = replace(
        bfckit.Trace.from_arrays(rows // 2, size * in_use),
        address=address,
        time_ps=rows * 10**6,
        op_name=Labels((rows % 500).astype(np.int32), tuple(f"model/dense_{n}/MatMul" for n in range(500))),
    )
    peers: dict[str, Callable[[Path], object]] = {
        "heap.csv": lambda path: heap.to_pandas().to_csv(path),
        "trace.csv": lambda path: trace.to_pandas().to_csv(path),
        "heap.txtpb": lambda path: path.write_text(
            text_format.MessageToString(heap.to_memory_dump().to_protobuf())
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in ("heap.csv", "trace.csv", "trace.pftrace", "heap.txtpb", "heap.json"):
            path = Path(folder, name)
            ours = seconds(partial(bfckit.convert, heap if name.startswith("heap") else trace, path))
            line = f"{name:14} {ours:6.2f} s {path.stat().st_size / 1e6:5.0f} MB"
            if name in peers:
                theirs = seconds(partial(peers[name], Path(folder, "peer")))
                line += f"  {theirs / ours:.1f} times the peer's speed"
            if path.suffix in (".txtpb", ".json"):
                line += f"  read in {seconds(partial(bfckit.convert, path, Path(folder, 'back.pb'))):.1f} s"
            print(line, flush=True)


if __name__ == "__main__":
    main()
