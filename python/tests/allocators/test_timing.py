import pytest

import bfckit

from .support import KIB, MIB, free, layout, take


def freed_by(count):
    return bfckit.AllocationAttributes(freed_by_func=lambda: count)


@pytest.fixture
def full(simulated):
    """A full pool of four equal chunks, and their addresses."""
    allocator = simulated(4 * KIB, timing_counter=True)
    return allocator, take(allocator, KIB, KIB, KIB, KIB)


def test_frees_take_counts_and_stay_unmerged(full):
    allocator, addresses = full
    free(allocator, addresses[1], addresses[0])
    assert allocator.timing_count == 2
    assert allocator.heap().freed_at_count.tolist() == [2, 1, 0, 0]


def test_a_bound_passes_over_later_frees(full):
    allocator, addresses = full
    free(allocator, addresses[2], addresses[0])
    assert allocator.allocate_raw(64, KIB, freed_by(1)) == addresses[2]
    with pytest.raises(bfckit.OutOfMemoryError):
        allocator.allocate_raw(64, KIB, freed_by(1))


def test_the_next_request_merges_what_the_frontier_has_passed(full):
    allocator, addresses = full
    free(allocator, *addresses[:3])
    allocator.set_safe_frontier(3)
    allocator.set_safe_frontier(1)
    assert layout(allocator) == [-KIB, -KIB, -KIB, KIB]
    assert allocator.allocate_raw(64, 2 * KIB, freed_by(1)) == addresses[0]
    assert layout(allocator) == [2 * KIB, -KIB, KIB]


def test_only_an_unbounded_request_forces_a_merge(full):
    allocator, addresses = full
    free(allocator, *addresses[:2])
    with pytest.raises(bfckit.OutOfMemoryError):
        allocator.allocate_raw(64, 2 * KIB, freed_by(9))
    assert take(allocator, 2 * KIB) == addresses[:1]


def test_a_wholly_free_pool_serves_an_unbounded_request(simulated):
    allocator = simulated(MIB, timing_counter=True)
    # Each round leaves a remainder that has a count but is in no queue.
    for size in (MIB, MIB // 2, MIB // 4, MIB // 8, MIB // 16):
        free(allocator, *take(allocator, size))
    assert len(layout(allocator)) == 5
    assert allocator.allocated_size(*take(allocator, MIB)) == MIB


def test_a_region_is_released_only_once_its_frees_are_safe(full):
    allocator, addresses = full
    free(allocator, *addresses)
    assert allocator.release_free_regions() == 0
    allocator.set_safe_frontier(5)
    assert allocator.release_free_regions() == 4 * KIB


def test_an_error_in_freed_by_func_reaches_the_caller(full):
    allocator, _ = full
    with pytest.raises(ZeroDivisionError):
        allocator.allocate_raw(64, 1, bfckit.AllocationAttributes(freed_by_func=lambda: 1 // 0))
    with pytest.raises(bfckit.OptionError, match="freed_by_func"):
        allocator.allocate_raw(64, 1, freed_by(-1))
