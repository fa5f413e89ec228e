"""The recording allocator."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bfckit._core import recording_allocator
from bfckit._core.adaptor import Adaptor
from bfckit._core.allocator import Allocator

if TYPE_CHECKING:
    from bfckit.model.trace import Trace

_PLACING_OPTIONS = ("allow_growth", "garbage_collection", "fragmentation_fraction")


class RecordingAllocator(recording_allocator.RecordingAllocator):
    """Keeps a `Trace` of what passes through it to another allocator, with the names from `annotate`.

    Args:
        allocator: Serves the requests.
        max_events: Stop recording after this many allocations and frees. Requests are still served.
    """

    def trace(self, *, partial: bool = False) -> "Trace":
        """Return the events so far. Past `max_events`, raise `EventLimitError` unless `partial` is set."""
        from bfckit.allocators.live_trace import trace_from

        source: Allocator = self
        while isinstance(source, Adaptor):
            source = source.allocator
        trace = trace_from(self._read_events(partial), self.name, getattr(source, "memory_limit", None))
        options: dict[str, Any] = {name: getattr(source, name, None) for name in _PLACING_OPTIONS}
        return replace(trace, failed_request_count=self.failed_requests, **options)
