"""The allocator without a pool."""

from bfckit._core import system_allocator
from bfckit.errors import OutOfMemoryError


class SystemAllocator(system_allocator.SystemAllocator):
    """Plain aligned `malloc`. It does not track sizes and keeps no stats."""

    def _out_of_memory(self, num_bytes: int, failure: object) -> OutOfMemoryError:
        return OutOfMemoryError(self.name, num_bytes)
