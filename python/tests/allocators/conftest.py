import pytest

import bfckit

from .support import BASE


@pytest.fixture
def simulated():
    """Makes allocators over addresses from BASE, and checks each one's invariants when the test ends."""
    made = []

    def make(memory_limit="1GiB", **options):
        options.setdefault("sub_allocator", bfckit.VirtualMemory(base_address=BASE))
        made.append(bfckit.BFCAllocator(memory_limit, **options))
        return made[-1]

    yield make
    for allocator in made:
        allocator.check_invariants()
