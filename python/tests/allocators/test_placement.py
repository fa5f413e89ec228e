import random

import pytest

import bfckit

from .support import BASE, GIB, KIB, MIB, free, layout, take

UPPER = bfckit.AllocationAttributes(allocation_end=bfckit.AllocationEnd.UPPER)


def test_requests_round_up_to_256_and_count_from_one(simulated):
    allocator = simulated()
    addresses = take(allocator, 1, 256, 257)
    assert addresses == [BASE, BASE + 256, BASE + 512]
    assert [allocator.requested_size(address) for address in addresses] == [1, 256, 257]
    assert [allocator.allocated_size(address) for address in addresses] == [256, 256, 512]
    assert [allocator.allocation_id(address) for address in addresses] == [1, 2, 3]


def test_zero_bytes_is_address_zero_and_counts_for_nothing(simulated):
    allocator = simulated()
    assert allocator.allocate_raw(64, 0) == 0
    allocator.deallocate_raw(0)
    assert (allocator.get_stats().num_allocs, allocator.get_stats().pool_bytes) == (0, 0)


def test_the_smallest_hole_wins_and_then_the_lowest(simulated):
    allocator = simulated()
    large, _, low, _, high, _ = take(allocator, 4 * KIB, 1, KIB, 1, KIB, 1)
    free(allocator, high, large, low)
    assert take(allocator, KIB, KIB, KIB) == [low, high, large]


def test_best_fit_tells_apart_large_holes_that_differ_by_256_bytes(simulated):
    allocator = simulated(allow_growth=False)
    holes = {extra: take(allocator, 8 * MIB + extra, 1)[0] for extra in (768, 256, 0, 512)}
    free(allocator, *holes.values())
    assert take(allocator, *[8 * MIB + 1] * 3) == [holes[256], holes[512], holes[768]]


@pytest.mark.parametrize(
    ("limit", "fraction", "request_bytes", "allocated"),
    [
        (MIB, 0, MIB // 2, MIB // 2),
        (MIB, 0, MIB // 2 + 256, MIB),
        (GIB, 0, GIB - 128 * MIB, GIB - 128 * MIB),
        (GIB, 0, GIB - 128 * MIB + 256, GIB),
        (MIB, 0.25, 768 * KIB, 768 * KIB),
        (MIB, 0.25, 768 * KIB + 256, MIB),
        (MIB, 1e-12, MIB - 256, MIB - 256),
        (MIB, 1e-12, MIB, MIB),
    ],
)
def test_a_hole_is_split_at_twice_the_request_or_at_the_threshold(
    simulated, limit, fraction, request_bytes, allocated
):
    allocator = simulated(limit, allow_growth=False, fragmentation_fraction=fraction)
    assert allocator.allocated_size(*take(allocator, request_bytes)) == allocated


def test_a_free_merges_with_both_neighbours(simulated):
    allocator = simulated(MIB)
    first, second, third, _ = take(allocator, KIB, KIB, KIB, KIB)
    free(allocator, first, third)
    assert layout(allocator)[:4] == [-KIB, KIB, -KIB, KIB]
    free(allocator, second)
    assert layout(allocator) == [-3 * KIB, KIB, -(MIB - 4 * KIB)]


def test_alignment_leaves_the_skipped_front_free(simulated):
    allocator = simulated(MIB)
    take(allocator, 1)
    assert allocator.allocate_raw(4096, 1) == BASE + 4096
    assert layout(allocator)[:3] == [256, -3840, 256]


def test_alignment_passes_over_a_hole_that_is_large_enough_only_unaligned(simulated):
    allocator = simulated(MIB)
    _, hole, _ = take(allocator, 256, 4096, 256)
    free(allocator, hole)
    assert allocator.allocate_raw(4096, 4096) == BASE + 8192


def test_each_end_of_a_partitioned_pool_keeps_its_own_holes(simulated):
    allocator = simulated(MIB, allow_growth=False, enable_spatial_partitioning=True)
    low, _ = take(allocator, KIB, KIB)
    top = allocator.allocate_raw(64, KIB, UPPER)
    assert top == BASE + MIB - KIB
    free(allocator, low)
    assert allocator.allocate_raw(64, KIB, UPPER) == top - KIB
    free(allocator, top)
    assert take(allocator, KIB, KIB) == [low, BASE + 2 * KIB]
    assert allocator.heap().central_gap_address == BASE + 3 * KIB


def test_freed_ends_return_to_the_central_gap(simulated):
    allocator = simulated(MIB, allow_growth=False, enable_spatial_partitioning=True)
    free(allocator, *take(allocator, MIB // 2, MIB // 2))
    assert [(chunk.size, chunk.bin) for chunk in allocator.record_memory_map().chunk] == [(MIB, -1)]
    assert allocator.allocate_raw(64, MIB, UPPER) == BASE


@pytest.mark.parametrize("count", [40, 60, 300, 2000])
@pytest.mark.parametrize("sizes", [[KIB], [MIB, MIB + 256, MIB + 512]], ids=["one size", "one class"])
def test_many_like_holes_are_used_by_size_and_then_address(simulated, count, sizes):
    """The counts are on both sides of where a class changes from a list to a tree."""
    allocator, chance = simulated(4 * GIB, allow_growth=False), random.Random(count)
    holes = [(size, take(allocator, size, 256)[0]) for size in chance.choices(sizes, k=count)]
    for _ in range(2):
        chance.shuffle(holes)
        free(allocator, *(address for _, address in holes))
        allocator.check_invariants()
        assert [(size, *take(allocator, size)) for size, _ in sorted(holes)] == sorted(holes)
        allocator.check_invariants()
