import pytest

import bfckit

from .support import BASE, PythonHostMemory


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


HOST_ALLOCATORS = {
    "pool": lambda: bfckit.BFCAllocator("256MiB"),
    "options": lambda: bfckit.BFCAllocator("256MiB", timing_counter=True, record_history=True),
    "python source": lambda: bfckit.BFCAllocator("256MiB", sub_allocator=PythonHostMemory()),
    "system": bfckit.SystemAllocator,
    "tracker": lambda: bfckit.TrackingAllocator(bfckit.BFCAllocator("256MiB")),
    "blind tracker": lambda: bfckit.TrackingAllocator(bfckit.SystemAllocator(), track_sizes=False),
    "recorder": lambda: bfckit.RecordingAllocator(bfckit.TrackingAllocator(bfckit.BFCAllocator("256MiB"))),
}


@pytest.fixture(params=HOST_ALLOCATORS)
def host(request):
    """Each kind of allocator of real memory."""
    return HOST_ALLOCATORS[request.param]()
