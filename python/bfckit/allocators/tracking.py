"""The tracking allocator."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bfckit._core import tracking_allocator
from bfckit._core.errors import ClosedError

if TYPE_CHECKING:
    from bfckit._generated.memory_v1 import AllocationRecord, AllocatorMemoryUsed


class TrackingAllocator(tracking_allocator.TrackingAllocator):
    """Counts and records the bytes that pass through it to another allocator.

    Args:
        allocator: Serves the requests. It can be another tracker.
        track_sizes: Keep sizes and ids here if `allocator` does not. Without sizes, a free leaves no
            record, and the peak and live bytes stay 0.
        max_events: Keep no more records than this. The sizes stay exact, but reading the records then
            raises `EventLimitError`, unless `partial` is set.
    """

    def get_current_records(self, *, partial: bool = False) -> "Sequence[AllocationRecord]":
        """Return a record of each allocation (positive bytes) and free (negative) so far."""
        return _records_from(self._read_records(partial, False)[1])

    def get_records_and_unref(self, *, partial: bool = False) -> "Sequence[AllocationRecord]":
        """Hand the records over and end the tracker's use. Only frees of memory still out keep working."""
        return _records_from(self._read_records(partial, True)[1])

    def to_memory_used(self, *, partial: bool = False) -> "AllocatorMemoryUsed":
        """Return the sizes and records as TensorFlow reports them for an op."""
        from bfckit._generated.memory_v1 import AllocatorMemoryUsed

        (total_bytes, peak_bytes, live_bytes), records = self._read_records(partial, False)
        try:
            stats = self.get_stats()
        except ClosedError:
            stats = None
        figures = (
            AllocatorMemoryUsed.new_builder()
            .set_allocator_name(self.name)
            .set_total_bytes(total_bytes)
            .set_peak_bytes(peak_bytes)
            .set_live_bytes(live_bytes)
            .set_allocator_bytes_in_use(0 if stats is None else stats.bytes_in_use)
            .build()
        )
        return AllocatorMemoryUsed.parse_from(figures.to_bytes() + records)


def _records_from(encoded: bytes) -> "Sequence[AllocationRecord]":
    from bfckit._generated.memory_v1 import AllocatorMemoryUsed

    return AllocatorMemoryUsed.parse_from(encoded).allocation_records
