"""The sub-allocator of both sides: addresses only, with a log of every call."""

from collections import Counter
from collections.abc import Sized

import bfckit
from conformance.differential.sequence import Setup

LAYOUTS = ("ascending", "touching", "descending", "scattered", "first_fit")
BASE_ADDRESS = 1 << 46
GAP = 2 << 20
# Each region can double TensorFlow's target, and it hangs once that overflows.
MOST_REGIONS = 24

PATHS = REGION, BACK_OFF, GENEROUS, JOINED, NOT_JOINED, JUST_BELOW, COLLECTED = (
    "region",
    "region after a back-off",
    "region larger than was asked for",
    "region joined",
    "region touching one that it may not join",
    "region just below another",
    "region collected",
)

# The operation's index, then "alloc", alignment and size, or "free", address and size.
Call = tuple[int, str, int, int]


class Device(bfckit.SubAllocator):
    """`answers` grows by one with each operation, which dates the calls."""

    def __init__(self, setup: Setup, answers: Sized) -> None:
        self.calls: list[Call] = []
        self.reached: Counter[str] = Counter()
        self.regions: dict[int, int] = {}  # From start to end, as the allocator should have joined them.
        self.spent = False
        self._setup = setup
        self._answers = answers
        self._regions_given = 0
        self._bytes_out = 0
        self._lowest = self._highest = BASE_ADDRESS + setup.offset
        self._update_room()

    def supports_coalescing(self) -> bool:
        return self._setup.joins

    def alloc(self, alignment: int, num_bytes: int) -> tuple[int, int] | None:
        if self._setup.enable_spatial_partitioning and self.regions:
            return None  # Only TensorFlow asks for a second region, and it aborts on getting one.
        self.calls.append((len(self._answers), "alloc", alignment, num_bytes))
        if num_bytes > self._room:
            return None
        size = self._generous(num_bytes)
        address = self._place(size)
        self._lowest, self._highest = min(self._lowest, address), max(self._highest, address + size)
        below = next((start for start, end in self.regions.items() if end == address), None)
        joined = below if self._setup.joins else None

        self.reached[REGION] += 1
        self.reached[BACK_OFF] += self._backed_off(num_bytes)
        self.reached[GENEROUS] += size > num_bytes
        self.reached[JOINED] += joined is not None
        self.reached[NOT_JOINED] += below is not None and joined is None
        self.reached[JUST_BELOW] += address + size in self.regions

        self.regions[joined or address] = address + size
        self._regions_given += 1
        self._bytes_out += size
        self._update_room()
        return address, size

    def free(self, address: int, num_bytes: int) -> None:
        self.calls.append((len(self._answers), "free", address, num_bytes))
        self.reached[COLLECTED] += 1
        self.regions.pop(address, None)
        self._bytes_out -= num_bytes
        self._update_room()

    def _backed_off(self, num_bytes: int) -> bool:
        return any(call[:2] == self.calls[-1][:2] and call[3] > num_bytes for call in self.calls[-2:-1])

    def _update_room(self) -> None:
        setup = self._setup
        self.spent = self._regions_given == MOST_REGIONS
        left = (setup.capacity or setup.memory_limit) - self._bytes_out
        self._room = 0 if self.spent else min(left, setup.largest_region or left)

    def _generous(self, num_bytes: int) -> int:
        granule = self._setup.granule or 1
        # Once past its limit, TensorFlow has none.
        left = (self._setup.memory_limit - self._bytes_out) // 256 * 256
        return max(num_bytes, min(-(-num_bytes // granule) * granule, left))

    def _place(self, size: int) -> int:
        base = BASE_ADDRESS + self._setup.offset
        match self._setup.layout:
            case "ascending":
                return self._highest + GAP
            case "touching":
                return self._highest
            case "descending":
                return self._lowest - size
            case "scattered":
                return base + ((self._regions_given * 7 + 11) % MOST_REGIONS << 40)
            case _:
                for start, end in sorted(self.regions.items()):
                    if base + size <= start:
                        break
                    base = end
                return base
