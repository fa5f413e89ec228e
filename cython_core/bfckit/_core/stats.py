"""The counters that an allocator reports."""

from typing import NamedTuple


class AllocatorStats(NamedTuple):
    """TensorFlow's allocator statistics. A figure that the allocator does not have is `None`."""

    num_allocs: int
    bytes_in_use: int
    peak_bytes_in_use: int
    largest_alloc_size: int
    bytes_limit: int | None = None
    bytes_reserved: int = 0
    peak_bytes_reserved: int = 0
    peak_allocated_bytes: int = 0
    bytes_reservable_limit: int | None = None
    largest_free_block_bytes: int = 0
    pool_bytes: int | None = None
    peak_pool_bytes: int | None = None
