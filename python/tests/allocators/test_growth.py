import gc

import pytest

import bfckit

from .support import BASE, GIB, KIB, MIB, Device, Scripted, free, layout, region_sizes, take


def test_regions_double_unless_the_target_had_to_rise(simulated):
    allocator = simulated()
    take(allocator, 2 * MIB, 4 * MIB, 32 * MIB, 32 * MIB, 64 * MIB)
    assert region_sizes(allocator) == [2 * MIB, 4 * MIB, 32 * MIB, 32 * MIB, 64 * MIB]


def test_the_last_region_is_what_the_limit_has_left(simulated):
    allocator = simulated(5 * MIB + 300)
    take(allocator, 2 * MIB, 1)
    assert region_sizes(allocator) == [2 * MIB, 3 * MIB + 256]


def test_without_growth_the_first_request_takes_the_whole_limit(simulated):
    allocator = simulated(allow_growth=False)
    assert region_sizes(allocator) == []
    take(allocator, 1)
    assert region_sizes(allocator) == [GIB]


def test_a_request_above_the_limit_asks_for_nothing(simulated):
    device = Device()
    allocator = simulated(sub_allocator=device)
    with pytest.raises(bfckit.OutOfMemoryError):
        take(allocator, GIB + 1)
    take(allocator, 1)
    assert device.asked == [2 * MIB]


def test_a_refused_region_is_asked_for_again_at_nine_tenths(simulated):
    device = Device(capacity=850_000)
    take(simulated(MIB, sub_allocator=device), 1)
    assert device.asked == [MIB, 943_872, 849_664]


def test_backing_off_ends_below_the_request(simulated):
    device = Device(capacity=0)
    with pytest.raises(bfckit.OutOfMemoryError):
        take(simulated(1024, sub_allocator=device), 512)
    assert device.asked == [1024, 768, 512]


@pytest.mark.parametrize(("joins", "expected"), [(True, [-6 * MIB]), (False, [-2 * MIB, -4 * MIB])])
def test_a_region_extends_the_one_that_ends_at_its_start(simulated, joins, expected):
    allocator = simulated(sub_allocator=Scripted(BASE, BASE + 2 * MIB, joins=joins))
    free(allocator, *take(allocator, MIB, 3 * MIB))
    assert layout(allocator) == expected


def test_a_region_never_joins_the_one_above(simulated):
    allocator = simulated(sub_allocator=Scripted(BASE, BASE - 4 * MIB, joins=True))
    free(allocator, *take(allocator, MIB, 3 * MIB))
    assert layout(allocator) == [-4 * MIB, -2 * MIB]


def test_garbage_collection_trades_free_regions_for_a_larger_one(simulated):
    device = Device()
    allocator = simulated(8 * MIB, garbage_collection=True, sub_allocator=device)
    small, large = take(allocator, 2 * MIB, 4 * MIB)
    free(allocator, large)
    with pytest.raises(bfckit.OutOfMemoryError):
        take(allocator, 6 * MIB + 1)
    assert device.freed == []
    take(allocator, 6 * MIB)
    assert device.freed == [(large, 4 * MIB)]
    assert allocator.allocated_size(small) == 2 * MIB


def test_many_collections_do_not_overflow_the_target(simulated):
    device = Device(capacity=4 * MIB)
    allocator = simulated(garbage_collection=True, sub_allocator=device)
    for _ in range(200):
        free(allocator, *take(allocator, MIB))
        with pytest.raises(bfckit.OutOfMemoryError):
            take(allocator, 8 * MIB)
    assert len(device.freed) == 200


def test_the_limit_binds_after_a_generous_region(simulated):
    allocator = simulated(MIB, sub_allocator=Scripted((BASE, 2 * MIB), BASE + GIB))
    take(allocator, MIB, MIB)
    with pytest.raises(bfckit.OutOfMemoryError):
        take(allocator, KIB)
    assert allocator.get_stats().pool_bytes == 2 * MIB


def test_release_free_regions_keeps_those_in_use(simulated):
    device = Device()
    allocator = simulated(sub_allocator=device)
    first, _, third = take(allocator, 2 * MIB, 4 * MIB, 8 * MIB)
    free(allocator, first, third)
    assert allocator.release_free_regions() == 10 * MIB
    assert device.freed == [(first, 2 * MIB), (third, 8 * MIB)]
    assert (allocator.get_stats().pool_bytes, allocator.get_stats().peak_pool_bytes) == (4 * MIB, 14 * MIB)


@pytest.mark.parametrize("ending", ["close", "drop", "cycle"])
def test_every_region_goes_back_at_the_end(ending):
    freed = []
    device = Device()
    device.freed = freed
    allocator = bfckit.BFCAllocator(GIB, sub_allocator=device)
    take(allocator, 1)
    if ending == "close":
        allocator.close()
    if ending == "cycle":
        device.owner = allocator
    del allocator, device
    gc.collect()
    gc.collect()
    assert freed == [(BASE, 2 * MIB)]


def test_virtual_memory_follows_its_plan_while_the_regions_fit(simulated):
    plan = [(BASE + GIB, 2 * MIB), (BASE, 4 * MIB), (BASE + 64 * MIB, MIB)]
    first, second, third = take(
        simulated(sub_allocator=bfckit.VirtualMemory(regions=plan)), 2 * MIB, 4 * MIB, 1
    )
    assert (first, second) == (BASE + GIB, BASE)
    assert third > first + 2 * MIB
