import inspect

import numpy as np
import pytest

import bfckit

from .support import BASE, GIB, KIB, MIB, Device, Scripted, free, layout, region_sizes, take

ALLOCATORS = {
    "bfc": lambda: bfckit.BFCAllocator(MIB),
    "system": bfckit.SystemAllocator,
    "tracker": lambda: bfckit.TrackingAllocator(bfckit.SystemAllocator(), track_sizes=False),
}
each_allocator = pytest.mark.parametrize("make", ALLOCATORS.values(), ids=ALLOCATORS)


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        (BASE, "freed already"),
        (BASE + KIB + 8, "8 bytes into the allocation"),
        (BASE + KIB + 256, "256 bytes into the allocation"),
        (BASE - 256, "outside the pool"),
        (BASE + 2 * MIB, "outside the pool"),
        (-1, "not an address"),
        (1 << 64, "not an address"),
    ],
)
def test_a_bad_free_says_why_and_changes_nothing(simulated, address, reason):
    allocator = simulated()
    free(allocator, take(allocator, KIB, KIB)[0])
    before = layout(allocator)
    for call in (allocator.deallocate_raw, allocator.allocated_size):
        with pytest.raises(bfckit.InvalidAddressError, match=reason):
            call(address)
    assert layout(allocator) == before


@each_allocator
def test_every_allocator_refuses_a_double_free(make):
    allocator = make()
    (address,) = take(allocator, np.int64(100))
    with pytest.raises(bfckit.InvalidAddressError):
        free(allocator, address + 16)
    free(allocator, np.uint64(address))
    with pytest.raises(bfckit.InvalidAddressError):
        free(allocator, address)


@each_allocator
@pytest.mark.parametrize("size", [-1, 2**62 + 1, 2**64 - 1, 10**30])
def test_a_negative_or_huge_size(make, size):
    with pytest.raises(bfckit.InvalidRequestError, match=f"bytes, not {size}"):
        make().allocate_raw(64, size)


@each_allocator
@pytest.mark.parametrize("alignment", [0, 3, 300, -64, 2**63, 2**64])
def test_an_alignment_that_is_no_power_of_two(make, alignment):
    with pytest.raises(bfckit.InvalidRequestError, match=f"power of two.*not {alignment}"):
        make().allocate_raw(alignment, 1)


@each_allocator
def test_arguments_of_the_wrong_type(make):
    for arguments in [(64, 1.5), ("64", 1), (64, None), (64, 1, "upper")]:
        with pytest.raises(TypeError):
            make().allocate_raw(*arguments)


@each_allocator
def test_a_request_after_close(make):
    with make() as allocator:
        pass
    allocator.close()
    for size in (0, 1):
        with pytest.raises(bfckit.ClosedError, match="closed"):
            take(allocator, size)


@pytest.mark.parametrize("method", ["heap", "get_stats", "clear_stats", "release_free_regions", "__enter__"])
def test_other_use_after_close(simulated, method):
    allocator = simulated()
    (address,) = take(allocator, 1)
    allocator.close()
    with pytest.raises(bfckit.ClosedError):
        getattr(allocator, method)()
    with pytest.raises(bfckit.ClosedError):
        free(allocator, address)


@pytest.mark.parametrize("kind", [bfckit.BFCAllocator, bfckit.TrackingAllocator, bfckit.SystemAllocator])
def test_an_allocator_that_was_never_initialized(kind):
    with pytest.raises(bfckit.ClosedError, match="never initialized"):
        take(kind.__new__(kind), 1)


def test_initializing_twice(simulated):
    with pytest.raises(bfckit.OptionError, match="already initialized"):
        simulated().__init__(MIB)


def test_the_upper_end_needs_partitioning(simulated):
    upper = bfckit.AllocationAttributes(allocation_end=bfckit.AllocationEnd.UPPER)
    with pytest.raises(bfckit.InvalidRequestError, match="enable_spatial_partitioning"):
        simulated().allocate_raw(64, 1, upper)


@pytest.mark.parametrize(
    "options",
    [
        {"memory_limit": 255},
        {"fragmentation_fraction": -0.1},
        {"fragmentation_fraction": 1.5},
        {"fragmentation_fraction": float("nan")},
        {"retry_seconds": "10"},
        {"allow_growth": "false"},
        {"name": None},
        {"sub_allocator": bfckit.VirtualMemory},
        {"enable_spatial_partitioning": True},
        {"timing_counter": True, "garbage_collection": True},
        {"timing_counter": True, "enable_spatial_partitioning": True, "allow_growth": False},
    ],
    ids=str,
)
def test_a_nonsensical_option_is_named(options):
    with pytest.raises(bfckit.OptionError, match=next(iter(options))):
        bfckit.BFCAllocator(**{"memory_limit": MIB} | options)


def test_the_builder_sets_every_option():
    options = {"memory_limit": MIB, "name": "a", "sub_allocator": Device(), "retry_seconds": 2}
    options |= {"allow_growth": False, "fragmentation_fraction": 0.5, "timing_counter": False}
    builder = bfckit.BFCAllocator.new_builder()
    with pytest.raises(bfckit.OptionError, match="set_memory_limit"):
        builder.build()
    names = inspect.signature(bfckit.BFCAllocator).parameters
    for name in names:
        builder = getattr(builder, f"set_{name}")(options.get(name, True))
    allocator = builder.build()
    assert [getattr(allocator, name) for name in names] == [options.get(name, True) for name in names]


@pytest.mark.parametrize(
    ("answer", "reason", "given_back"),
    [
        ((BASE + MIB, 4 * MIB), "overlaps", False),
        ((BASE - 4 * MIB + 256, 4 * MIB), "overlaps", False),
        ((BASE, 2 * MIB), "overlaps", False),
        ((BASE + 64, 4 * MIB), "overlaps", False),
        ((BASE + GIB + 64, 4 * MIB), "not aligned", True),
        ((BASE + GIB, 4 * MIB + 1), "not aligned", True),
        ((BASE + GIB, MIB), "smaller", True),
        ((2**64 - MIB, 4 * MIB), "address space", True),
        ("here", "must return", False),
        ((-256, MIB), "must return", False),
    ],
)
def test_a_bad_region_is_refused(simulated, answer, reason, given_back):
    source = Scripted(BASE, answer)
    allocator = simulated(sub_allocator=source)
    take(allocator, 2 * MIB)
    with pytest.raises(bfckit.SubAllocatorError, match=reason):
        take(allocator, 1)
    assert layout(allocator) == [2 * MIB]
    assert source.freed == ([answer] if given_back else [])


def test_an_exception_in_alloc_changes_nothing(simulated):
    allocator = simulated(sub_allocator=Scripted(KeyboardInterrupt(), BASE))
    with pytest.raises(KeyboardInterrupt):
        take(allocator, 100 * MIB)
    take(allocator, 1)
    assert region_sizes(allocator) == [2 * MIB]


def test_a_region_that_cannot_be_freed_stays_in_the_pool(simulated):
    device = Device()
    allocator = simulated(sub_allocator=device)
    free(allocator, *take(allocator, 1))
    device.freed = None
    with pytest.raises(AttributeError):
        allocator.release_free_regions()
    device.freed = []
    assert layout(allocator) == [-2 * MIB]


def test_a_sub_allocator_may_free_but_not_grow_its_own_allocator(simulated):
    class Meddler(Device):
        def alloc(self, alignment, num_bytes):
            if self.asked:
                free(allocator, first)
                with pytest.raises(bfckit.SubAllocatorError, match="inside its sub-allocator"):
                    take(allocator, 64 * MIB)
            return super().alloc(alignment, num_bytes)

    allocator = simulated(sub_allocator=Meddler())
    (first,) = take(allocator, 1)
    take(allocator, 4 * MIB)
    assert layout(allocator) == [-2 * MIB, 4 * MIB]


def test_host_memory_refuses_to_free_what_is_not_its_own():
    with pytest.raises(bfckit.InvalidAddressError):
        bfckit.HostMemory().free(BASE, MIB)
