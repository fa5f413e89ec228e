import ctypes
import time

import pytest

import bfckit

from .support import KIB, MIB, free, take


def recorded_bytes(records):
    return [record.alloc_bytes for record in records]


@pytest.mark.parametrize(
    ("make", "track_sizes", "sizes", "records"),
    [
        (lambda: bfckit.BFCAllocator(MIB), False, (1536, 1280, 512), [1024, 256, -1024, 256]),
        (bfckit.SystemAllocator, True, (1012, 1004, 12), [1000, 4, -1000, 8]),
        (bfckit.SystemAllocator, False, (1012, 0, 0), [1000, 4, 8]),
    ],
)
def test_the_three_modes(make, track_sizes, sizes, records):
    tracker = bfckit.TrackingAllocator(make(), track_sizes)
    free(tracker, take(tracker, 1000, 4, 0)[0])
    take(tracker, 8)
    assert tracker.get_sizes() == sizes
    assert recorded_bytes(tracker.get_current_records()) == records


def test_ids_are_the_wrapped_allocators_or_else_local(simulated):
    for wrapped, expected in [(simulated(), 2), (bfckit.SystemAllocator(), 1)]:
        take(wrapped, 1)
        tracker = bfckit.TrackingAllocator(wrapped)
        (address,) = take(tracker, 100)
        assert (tracker.allocation_id(address), tracker.requested_size(address)) == (expected, 100)


def test_to_memory_used(simulated):
    allocator = simulated(name="GPU_0_bfc")
    take(allocator, KIB)
    tracker = bfckit.TrackingAllocator(allocator)
    start = time.time_ns() // 1000
    free(tracker, take(tracker, 512, 256)[0])
    used = tracker.to_memory_used()
    assert (used.allocator_name, used.total_bytes, used.peak_bytes, used.live_bytes) == (
        "GPU_0_bfc",
        768,
        768,
        256,
    )
    assert used.allocator_bytes_in_use == KIB + 256
    assert recorded_bytes(used.allocation_records) == [512, 256, -512]
    assert start <= used.allocation_records[0].alloc_micros <= time.time_ns() // 1000


def test_a_failure_leaves_no_trace(simulated):
    tracker = bfckit.TrackingAllocator(simulated(MIB))
    with pytest.raises(bfckit.OutOfMemoryError, match=r"limit 1\.00 MiB"):
        take(tracker, 2 * MIB)
    assert (tracker.get_sizes(), tracker.get_current_records()) == ((0, 0, 0), [])


def test_only_frees_work_after_the_records_are_handed_over(simulated):
    allocator = simulated()
    tracker = bfckit.TrackingAllocator(allocator)
    (address,) = take(tracker, 256)
    assert recorded_bytes(tracker.get_records_and_unref()) == [256]
    for call in (
        tracker.get_records_and_unref,
        tracker.get_sizes,
        tracker.get_stats,
        lambda: take(tracker, 1),
    ):
        with pytest.raises(bfckit.ClosedError):
            call()
    free(tracker, address)
    assert allocator.get_stats().bytes_in_use == 0


def test_closing_keeps_the_figures_and_the_wrapped_allocator(simulated):
    with bfckit.TrackingAllocator(simulated()) as tracker:
        (address,) = take(tracker, 256)
    free(tracker, address)
    assert tracker.get_sizes() == (256, 256, 0)
    assert tracker.clear_stats()
    assert tracker.allocator.get_stats().peak_bytes_in_use == 0


def test_trackers_nest_up_to_a_limit(simulated):
    inner = bfckit.TrackingAllocator(simulated())
    outer = bfckit.TrackingAllocator(inner)
    take(inner, 256)
    free(outer, *take(outer, 512))
    assert (inner.get_sizes(), outer.get_sizes()) == ((768, 768, 256), (512, 512, 0))
    for _ in range(254):
        outer = bfckit.TrackingAllocator(outer)
    with pytest.raises(bfckit.OptionError, match="256 deep"):
        bfckit.TrackingAllocator(outer)


def test_an_address_from_elsewhere_is_refused(simulated):
    allocator = simulated()
    with pytest.raises(bfckit.InvalidAddressError):
        free(bfckit.TrackingAllocator(allocator), *take(allocator, 256))
    assert allocator.get_stats().bytes_in_use == 256


def test_a_free_behind_the_trackers_back_is_not_counted_twice(simulated):
    tracker = bfckit.TrackingAllocator(simulated())
    free(tracker.allocator, *take(tracker, 256))
    take(tracker, 512)
    assert tracker.get_sizes() == (768, 512, 512)


@pytest.mark.parametrize("alignment", [1, 64, 4096, MIB])
def test_the_system_allocator_gives_aligned_memory_and_no_sizes(alignment):
    allocator = bfckit.SystemAllocator()
    address = allocator.allocate_raw(alignment, 100)
    ctypes.memset(address, 7, 100)
    assert address % alignment == 0
    assert (allocator.tracks_allocation_sizes(), allocator.get_stats()) == (False, None)
    with pytest.raises(bfckit.OptionError, match="does not track sizes"):
        allocator.requested_size(address)


def test_a_stale_free_does_not_take_someone_elses_chunk(simulated):
    allocator = simulated()
    tracker = bfckit.TrackingAllocator(allocator)
    (address,) = take(tracker, 256)
    free(allocator, address)
    assert take(allocator, 512) == [address]
    with pytest.raises(bfckit.InvalidAddressError):
        free(tracker, address)
    assert allocator.allocated_size(address) == 512


def test_the_bytes_in_use_come_through_a_closed_tracker(simulated):
    allocator = simulated()
    outer = bfckit.TrackingAllocator(bfckit.TrackingAllocator(allocator))
    take(outer, 256)
    outer.allocator.close()
    assert outer.to_memory_used().allocator_bytes_in_use == 256
    allocator.close()
    assert outer.to_memory_used().total_bytes == 256


def test_records_have_the_time_of_day(simulated):
    tracker, bounds = bfckit.TrackingAllocator(simulated()), []
    for _ in range(5000):
        before = time.time_ns()
        tracker.allocate_raw(64, 1)
        bounds.append((before, time.time_ns()))
    for record, (before, after) in zip(tracker.get_current_records(), bounds, strict=True):
        assert before // 1000 <= record.alloc_micros <= after // 1000
