from pathlib import Path

import numpy as np
import pytest

from bfckit import OptionError, Trace, read_trace
from bfckit.analysis.moments import Moments

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus"


@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/from_start*")), ids=lambda path: path.parent.name)
def test_the_heap_at_an_event_is_tensorflows(path):
    trace = read_trace(path)
    moments, live = Moments(trace), {}
    for event in range(len(trace)):
        if trace.size[event]:
            live[int(trace.address[event])] = (int(trace.allocated_size[event]), trace.op_name[event])
        else:
            del live[int(trace.address[event])]
        if event % 250 == 0:
            heap = moments.heap_at(event)
            used = np.flatnonzero(heap.in_use)
            assert {int(heap.address[row]): (int(heap.size[row]), heap.op_name[row]) for row in used} == live
            free = heap.pool_bytes - heap.in_use_bytes
            assert 1 - heap.largest_free_bytes / free == pytest.approx(trace.fragmentation[event], abs=1e-5)
            assert moments.is_heap_exact(event)


def test_a_mid_run_heap_is_marked_as_an_estimate():
    moments = Moments(read_trace(CORPUS / "tf2.22" / "mid_run.xplane.pb.xz"))
    assert not moments.is_heap_exact(moments.peak_event)
    assert moments.heap_at(moments.peak_event).op_name is not None
    assert moments.holdings_at(moments.peak_event).in_use_bytes == moments.trace.in_use_bytes.max()


def test_a_bare_trace_has_heaps_too():
    moments = Moments(Trace.from_arrays([1, 2, 1], [256, 512, 0]))
    assert [moments.heap_at(event).in_use_bytes for event in range(3)] == [256, 768, 512]
    with pytest.raises(OptionError, match="no event 3"):
        moments.heap_at(3)
