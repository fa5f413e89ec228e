"""What the allocators cost the host. These read Linux's figures, in a process of their own."""

import pytest

from .support import MIB, run_python

pytestmark = pytest.mark.host_limits

PRELUDE = """
import resource
import bfckit

def mapped_bytes():
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[0]) * resource.getpagesize()

def resident_bytes():
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * resource.getpagesize()
"""


def test_a_simulated_pool_costs_nothing_for_its_size():
    cost = run_python(
        PRELUDE
        + """
from bfckit import BFCAllocator, VirtualMemory
before = mapped_bytes()
pools = [BFCAllocator("80GiB", allow_growth=False, sub_allocator=VirtualMemory()) for _ in range(100)]
for pool in pools:
    pool.allocate_raw(64, 1 << 30)
print((mapped_bytes() - before) // len(pools))
"""
    )
    assert 0 < int(cost) < MIB


def test_dropped_allocators_give_everything_back():
    growth = run_python(
        PRELUDE
        + """
def use():
    pool = bfckit.BFCAllocator("4MiB", timing_counter=True, record_history=True)
    for allocator in (bfckit.TrackingAllocator(pool), bfckit.SystemAllocator()):
        for _ in range(300):
            allocator.allocate_raw(64, 4096)
    try:
        pool.allocate_raw(64, 8 << 20)
    except bfckit.OutOfMemoryError:
        pass

for _ in range(10):
    use()
before = mapped_bytes()
for _ in range(2000):
    use()
print(mapped_bytes() - before)
"""
    )
    assert int(growth) < 8 * MIB


@pytest.mark.parametrize(
    ("options", "front"),
    [
        ("", "pool"),
        ("timing_counter=True, record_history=True", "pool"),
        ("", "bfckit.TrackingAllocator(pool)"),
    ],
)
def test_running_out_of_host_memory_for_records_loses_nothing(options, front):
    in_use = run_python(
        PRELUDE
        + f"""
pool = bfckit.BFCAllocator("1TiB", allow_growth=False, sub_allocator=bfckit.VirtualMemory(), {options})
allocator = {front}
first = last = allocator.allocate_raw(64, 1)
resource.setrlimit(resource.RLIMIT_AS, (mapped_bytes() + (32 << 20),) * 2)
try:
    while True:
        last = allocator.allocate_raw(64, 1)
except bfckit.BookkeepingError:
    pool.check_invariants()
for address in range(first, last + 1, 256):
    allocator.deallocate_raw(address)
pool.check_invariants()
print(pool.get_stats().bytes_in_use, last > first)
"""
    )
    assert in_use == "0 True"


def test_the_system_allocator_reports_a_refusal():
    message = run_python(
        """
        import bfckit
        try:
            bfckit.SystemAllocator().allocate_raw(64, 1 << 61)
        except bfckit.OutOfMemoryError as error:
            print(error)
        """
    )
    assert message == "'system' has no room for 2.00 EiB"


def resident_growth(setup, work):
    """The resident bytes that each line of `work` adds."""
    lines = "".join(f"before = resident_bytes(); {line}; print(resident_bytes() - before)\n" for line in work)
    return [int(growth) for growth in run_python(f"{PRELUDE}import numpy as np\n{setup}\n{lines}").split()]


@pytest.mark.parametrize("allow_growth", [True, False])
def test_freed_pages_are_kept_until_they_are_released(allow_growth):
    filled, freed, released = resident_growth(
        f"pool = bfckit.BFCAllocator('1GiB', allow_growth={allow_growth}); pin = pool.allocate(1)",
        [
            "array = np.asarray(pool.allocate(64 << 20)); array.fill(1)",
            "del array",
            "pool.release_free_regions()",
        ],
    )
    assert filled > 60 * MIB
    assert abs(freed) < MIB
    assert released < -60 * MIB


def test_zeros_on_new_pages_cost_nothing_until_touched():
    (growth,) = resident_growth(
        "block = bfckit.numpy_allocator(bfckit.BFCAllocator('1GiB')); block.__enter__()",
        ["arrays = [np.zeros(1 << 20) for _ in range(50)]"],
    )
    assert growth < 4 * MIB


def test_arrays_buffers_and_blocks_leave_nothing_behind():
    cycle = """
def use():
    pool = bfckit.RecordingAllocator(bfckit.BFCAllocator("1MiB"))
    with bfckit.numpy_allocator(pool), pool.allocator:
        return np.ones(100), memoryview(pool.allocate(100))
"""
    repeat = "all(use() for _ in range(20_000))"
    assert resident_growth(cycle, [repeat, repeat])[1] < MIB // 4


@pytest.mark.parametrize(("kind", "event_bytes"), [("TrackingAllocator", 16), ("RecordingAllocator", 48)])
def test_the_cost_of_an_event_and_the_cap(kind, event_bytes):
    events = "all(adaptor.allocate(1) for _ in range(500_000))"
    kept, dropped = resident_growth(
        f"adaptor = bfckit.{kind}(bfckit.BFCAllocator('1MiB'), max_events=1_000_000)", [events, events]
    )
    assert kept < 1_000_000 * (event_bytes + 2)
    assert dropped < MIB
