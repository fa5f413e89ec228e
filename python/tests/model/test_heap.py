import math

import numpy as np
import pytest

from bfckit._core.errors import InputError
from bfckit.model.heap import Heap, History
from bfckit.model.labels import Labels
from bfckit.readers import read_heap


def heap_of(sizes, in_use, **rest):
    size = np.array(sizes, np.int64)
    address = (0x1000 + size.cumsum() - size).astype(np.uint64)
    return Heap(address=address, size=size, in_use=np.array(in_use, bool), **rest)


def test_dump_has_bins_summaries_and_stats():
    heap = heap_of(
        [256, 512, 768, 1536],
        [True, False, True, False],
        requested_size=np.array([8, 0, 700, 0]),
        allocation_count=5,
        peak_bytes=2048,
        largest_allocation_bytes=768,
    )
    dump = heap.to_memory_dump()
    assert [(chunk.bin, chunk.requested_size) for chunk in dump.chunk] == [(-1, 8), (1, 0), (-1, 700), (2, 0)]
    assert [summary.bin for summary in dump.bin_summary] == list(range(21))
    second, stats = dump.bin_summary[1], dump.stats
    assert (second.total_bytes_in_use, second.total_bytes_in_bin) == (768, 1280)
    assert (second.total_chunks_in_use, second.total_chunks_in_bin) == (1, 2)
    assert (stats.num_allocs, stats.bytes_in_use, stats.peak_bytes_in_use) == (5, 1024, 2048)
    assert (stats.largest_alloc_size, stats.fragmentation_metric) == (768, 0.25)
    assert (heap.pool_bytes, heap.largest_free_bytes, heap.padding_bytes) == (3072, 1536, 316)


def test_bins_start_at_powers_of_two_and_the_last_is_open_ended():
    sizes = [size for power in range(30) for size in (256 << power, (512 << power) - 1)]
    dump = heap_of(sizes, [False] * len(sizes)).to_memory_dump()
    assert [chunk.bin for chunk in dump.chunk] == [min(power, 20) for power in range(30) for _ in range(2)]


@pytest.mark.parametrize("sizes", [[], [256]])
def test_fragmentation_is_nan_when_nothing_is_free(sizes):
    heap = heap_of(sizes, [True] * len(sizes))
    assert math.isnan(heap.to_memory_dump().stats.fragmentation_metric)
    assert read_heap(heap.to_dump_bytes()).size.tolist() == sizes


def test_central_gap_is_in_no_bin():
    dump = heap_of([256, 4096, 256], [False, False, True], central_gap_address=0x1100).to_memory_dump()
    assert [chunk.bin for chunk in dump.chunk] == [0, -1, -1]
    assert sum(summary.total_bytes_in_bin for summary in dump.bin_summary) == 512
    assert read_heap(dump).central_gap_address == 0x1100


def test_debug_fields_are_written_as_protobuf_writes_them_and_come_back():
    names = ("Ωp", "x" * 200, "y" * 100_000)
    counts = np.array([1, 0, 2**64 - 1, 4], np.uint64)
    heap = heap_of(
        [256] * 4,
        [True, False, True, True],
        allocator_name="GPU_0_bfc",
        op_name=Labels(np.array([0, -1, 1, 2], np.int32), names),
        step_id=counts,
        action_count=counts[::-1],
        freed_at_count=counts // 2,
        history=History(counts, np.array([256, 0, 512, 768])),
    )
    dump = heap.to_memory_dump()
    assert dump.to_bytes() == heap.to_dump_bytes()
    assert [chunk.op_name for chunk in dump.chunk] == [names[0], "", *names[1:]]
    assert [(shot.action_count, shot.size) for shot in dump.snap_shot][1:3] == [(0, 0), (2**64 - 1, 512)]
    copy = read_heap(heap.to_dump_bytes())
    assert (copy.op_name.names, copy.op_name[1], copy.allocator_name) == (names, None, "GPU_0_bfc")
    for name in ("step_id", "action_count", "freed_at_count"):
        assert np.array_equal(getattr(copy, name), getattr(heap, name))
    assert np.array_equal(copy.history.action_count, counts)


def test_large_heap_comes_back():
    sizes = np.arange(1, 100_001) * 256
    copy = read_heap(heap_of(sizes, sizes % 768 == 0).to_dump_bytes())
    assert np.array_equal(copy.size, sizes)
    assert np.array_equal(copy.in_use, sizes % 768 == 0)


@pytest.mark.parametrize(
    "column", [{"step_id": np.zeros(1, np.uint64)}, {"op_name": Labels(np.array([0, 5], np.int32), ("a",))}]
)
def test_heap_with_a_faulty_column_is_not_written(column):
    with pytest.raises(InputError):
        heap_of([256, 256], [True, True], **column).to_dump_bytes()
