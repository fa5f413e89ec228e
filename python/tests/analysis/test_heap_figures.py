from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bfckit.analysis.holders import LISTED, largest_holders, repeated_sizes
from bfckit.analysis.occupancy import measure_occupancy
from bfckit.model.failure import Failure
from bfckit.model.heap import Heap

# A chunk is the bytes asked for and its padding; one that asks for nothing is a hole.
CHUNKS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).filter(any), min_size=1, max_size=60)
seeded = settings(derandomize=True, deadline=None)


def heap_of(chunks):
    requested, rest = np.array(chunks).T
    size = requested + rest
    address = (np.cumsum(size) - size).astype(np.uint64)
    return Heap(address=address, size=size, in_use=requested > 0, requested_size=requested)


@seeded
@given(CHUNKS)
def test_holders_are_the_largest_used_chunks(chunks):
    heap = heap_of(chunks)
    used = zip(heap.size[heap.in_use].tolist(), heap.address[heap.in_use].tolist(), strict=True)
    expected = sorted(used, key=lambda chunk: -chunk[0])[:LISTED]
    assert [
        (holder.size_bytes, holder.address) for holder in largest_holders(Failure.of_heap(heap))
    ] == expected


@seeded
@given(CHUNKS)
def test_repeated_sizes_go_by_their_total(chunks):
    counts = Counter(requested + padding for requested, padding in chunks if requested)
    expected = [(size, count, size * count) for size, count in sorted(counts.items()) if count > 1]
    found = [
        (each.size_bytes, each.chunk_count, each.total_bytes)
        for each in repeated_sizes(Failure.of_heap(heap_of(chunks)))
    ]
    assert found == sorted(expected, key=lambda each: -each[2])[:LISTED]


@seeded
@given(CHUNKS, st.integers(1, 40))
def test_occupancy_equals_a_count_byte_by_byte(chunks, cell_count):
    pool = "".join("#" * requested + ("+" if requested else ".") * rest for requested, rest in chunks)
    cell_count = min(cell_count, len(pool))
    cells = [pool[len(pool) * i // cell_count : len(pool) * (i + 1) // cell_count] for i in range(cell_count)]
    occupancy = measure_occupancy(heap_of(chunks), cell_count)
    assert occupancy.requested_bytes.tolist() == [cell.count("#") for cell in cells]
    assert occupancy.padding_bytes.tolist() == [cell.count("+") for cell in cells]
    assert occupancy.free_bytes.tolist() == [cell.count(".") for cell in cells]


def test_occupancy_of_a_huge_pool_does_not_overflow():
    occupancy = measure_occupancy(heap_of([(1 << 61, 0), (0, 1 << 61)]), 256)
    assert occupancy.free_bytes.tolist() == [0] * 128 + [1 << 54] * 128
