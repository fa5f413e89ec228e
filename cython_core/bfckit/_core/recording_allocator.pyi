from typing import SupportsIndex

from bfckit._core.adaptor import Adaptor
from bfckit._core.allocator import Allocator

EVENT_FIELDS: list[tuple[str, str]]

class RecordingAllocator(Adaptor):
    def __init__(self, allocator: Allocator, *, max_events: SupportsIndex = 10_000_000) -> None: ...
    def _read_events(self, partial: bool) -> bytes: ...
