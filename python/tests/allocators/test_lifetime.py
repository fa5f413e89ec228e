import pytest

from .support import run_python

PROGRAM = """
import ctypes, gc, os
import bfckit

class PythonMemory(bfckit.HostMemory):
    pass

class Block:
    def __init__(self, allocator):
        self.allocator, self.cycle = allocator, self
        self.address = allocator.allocate_raw(64, 64 << 20)

    def __del__(self, memset=ctypes.memset, write=os.write):
        memset(self.address, 1, 4096)
        self.allocator.deallocate_raw(self.address)
        write(1, b"freed")

block = Block(bfckit.BFCAllocator("1GiB", sub_allocator={source}()))
{ending}
"""


@pytest.mark.parametrize("source", ["bfckit.HostMemory", "PythonMemory"])
@pytest.mark.parametrize("ending", ["", "del block; gc.collect(); gc.collect()"], ids=["exit", "collection"])
def test_memory_outlives_the_finalizers_that_hold_its_allocator(source, ending):
    assert run_python(PROGRAM.format(source=source, ending=ending)) == "freed"
