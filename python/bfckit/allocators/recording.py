"""The recording allocator."""

import warnings
from typing import TYPE_CHECKING

from bfckit._core import recording_allocator
from bfckit._core.adaptor import Adaptor
from bfckit._core.allocator import Allocator

if TYPE_CHECKING:
    from bfckit.model.trace import Trace


class RecordingAllocator(recording_allocator.RecordingAllocator):
    """Keeps a `Trace` of what passes through it to another allocator, with the names from `annotate`.

    Args:
        allocator: Serves the requests.
        max_events: Stop recording after this many allocations and frees. Requests are still served.
    """

    def trace(self, *, partial: bool = False) -> "Trace":
        """Return the events so far. Past `max_events`, raise `EventLimitError` unless `partial` is set.

        A trace cannot hold a request that failed. If one did, warn, unless `partial` is set.
        """
        from bfckit.allocators.live_trace import trace_from

        if self.failed_requests and not partial:
            warnings.warn(
                f"the trace lacks the requests that failed ({self.failed_requests:,}), so the program needs "
                "more than replay and fit will say: record under a higher limit, or explain last_failure",
                RuntimeWarning,
                stacklevel=2,
            )
        source: Allocator = self
        while isinstance(source, Adaptor):
            source = source.allocator
        return trace_from(self._read_events(partial), self.name, getattr(source, "memory_limit", None))
