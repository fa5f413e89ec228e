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
