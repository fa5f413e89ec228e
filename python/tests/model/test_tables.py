import sys
from pathlib import Path

import pytest

from bfckit import Trace, read_heap, read_trace

LATEST = Path(__file__).parents[3] / "conformance" / "corpus" / "tf2.22"


def test_a_trace_keeps_its_values_and_labels():
    trace = read_trace(LATEST / "mid_run.xplane.pb.xz")
    ops = [trace.op_name[row] for row in range(len(trace))]
    frame, table = trace.to_pandas(), trace.to_arrow()
    assert frame["address"].tolist() == table["address"].to_pylist() == trace.address.tolist()
    assert table["op_name"].to_pylist() == ops
    assert [op if isinstance(op, str) else None for op in frame["op_name"]] == ops
    assert frame.attrs["limit_bytes"] == int(table.schema.metadata[b"limit_bytes"]) == 256 << 20
    assert "pool_bytes" not in frame


def test_a_heap_has_a_row_for_each_chunk():
    heap = read_heap(LATEST / "training.dump")
    frame = heap.to_pandas()
    assert frame["size"][frame["in_use"]].sum() == heap.in_use_bytes
    assert heap.to_arrow().num_rows == heap.chunk_count
    frame.loc[0, "size"] = -1
    assert heap.size[0] > 0


@pytest.mark.parametrize(("method", "package"), [("to_pandas", "pandas"), ("to_arrow", "pyarrow")])
def test_a_missing_package_is_named(monkeypatch, method, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=f"pip install {package}"):
        getattr(Trace.from_arrays([1], [1]), method)()
