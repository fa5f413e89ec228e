"""The allocator without a pool."""

from bfckit._core import system_allocator
from bfckit.errors import OutOfMemoryError


class SystemAllocator(system_allocator.SystemAllocator):
    """Plain aligned `malloc`. It does not track sizes and keeps no stats."""

    @property
    def last_failure(self) -> OutOfMemoryError | None:
        """The error of the latest request that failed, if any did."""
        num_bytes = self._last_failure()
        return None if num_bytes is None else self._out_of_memory(num_bytes, None)

    def _out_of_memory(self, num_bytes: int, failure: object) -> OutOfMemoryError:
        return OutOfMemoryError(self.name, num_bytes)
