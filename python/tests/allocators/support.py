import subprocess
import sys
import textwrap

import bfckit

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
BASE = 1 << 40


def take(allocator, *sizes):
    return [allocator.allocate_raw(64, size) for size in sizes]


def free(allocator, *addresses):
    for address in addresses:
        allocator.deallocate_raw(address)


def layout(allocator):
    """The chunks' sizes in address order, negative for holes."""
    heap = allocator.heap()
    return [size if used else -size for size, used in zip(heap.size.tolist(), heap.in_use, strict=True)]


def region_sizes(allocator):
    return allocator.heap().regions.size.tolist()


def run_python(code):
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


class Device(bfckit.VirtualMemory):
    """Keeps a list of the calls that it gets."""

    def __init__(self, **options):
        super().__init__(base_address=BASE, **options)
        self.asked = []
        self.freed = []

    def alloc(self, alignment, num_bytes):
        self.asked.append(num_bytes)
        return super().alloc(alignment, num_bytes)

    def free(self, address, num_bytes):
        self.freed.append((address, num_bytes))
        super().free(address, num_bytes)


class Scripted(bfckit.SubAllocator):
    """Gives the answers in order, raising those that are exceptions, and then refuses."""

    def __init__(self, *answers, joins=False):
        self.answers = list(answers)
        self.joins = joins
        self.freed = []

    def alloc(self, alignment, num_bytes):
        answer = self.answers.pop(0) if self.answers else None
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def free(self, address, num_bytes):
        self.freed.append((address, num_bytes))

    def supports_coalescing(self):
        return self.joins


class PythonHostMemory(bfckit.HostMemory):
    """Counts the regions that are out."""

    regions_out = 0

    def alloc(self, alignment, num_bytes):
        self.regions_out += 1
        return super().alloc(alignment, num_bytes)

    def free(self, address, num_bytes):
        self.regions_out -= 1
        super().free(address, num_bytes)


def in_use(allocator):
    return allocator.get_stats().bytes_in_use


def layers(allocator):
    """The allocator and all that it wraps."""
    return [allocator, *layers(allocator.allocator)] if hasattr(allocator, "allocator") else [allocator]
