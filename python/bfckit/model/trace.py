"""The events of one allocator, in order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bfckit._core.errors import InputError
from bfckit.model.labels import Labels


@dataclass(frozen=True, eq=False, kw_only=True)
class Trace:
    """The allocations and frees of one allocator, one row for each. Every column is contiguous."""

    size: NDArray[np.int64]
    """The bytes requested; 0 for a free."""
    origin: NDArray[np.int64]
    """For a free, the row of its allocation, or -1 if that was not seen. -1 for an allocation."""
    address: NDArray[np.uint64] | None = None
    requested_size: NDArray[np.int64] | None = None
    """What the chunk's holder asked for. Unlike `size`, it is filled for a free too."""
    allocated_size: NDArray[np.int64] | None = None
    """The size of the chunk that was taken or freed."""
    in_use_bytes: NDArray[np.int64] | None = None
    """The allocator's bytes in use after the event, with those from before the trace began."""
    pool_bytes: NDArray[np.int64] | None = None
    """The size of the pool after the event. TensorFlow's profiles do not record it."""
    lifetime_peak_bytes: NDArray[np.int64] | None = None
    """The most that the allocator had ever had in use, after the event."""
    fragmentation: NDArray[np.float64] | None = None
    """`(free - largest hole) / free` within the pool, after the event."""
    time_ps: NDArray[np.int64] | None = None
    """Picoseconds since the recording began."""
    op_name: Labels | None = None
    shape: Labels | None = None
    data_type: Labels | None = None
    region_type: Labels | None = None
    """What the op wanted the memory for, such as `output` or `temp`."""
    step_id: NDArray[np.int64] | None = None
    """The id of the step that caused the event, or 0. Ids are arbitrary and do not ascend."""

    allocator_name: str | None = None
    limit_bytes: int | None = None

    def __len__(self) -> int:
        return len(self.size)

    @property
    def allocation_count(self) -> int:
        return int(np.count_nonzero(self.size))

    @property
    def deallocation_count(self) -> int:
        return len(self) - self.allocation_count

    @classmethod
    def from_arrays(cls, ids: ArrayLike, sizes: ArrayLike) -> "Trace":
        """Return the trace in which event `i` allocates `sizes[i]` bytes as `ids[i]`; size 0 frees that id."""
        keys, size = np.asarray(ids), np.array(sizes, dtype=np.int64)
        if len(keys) != len(size):
            raise InputError(f"there are {len(keys)} ids but {len(size)} sizes")
        order = np.argsort(keys, kind="stable")
        freed = size[order] == 0
        origin = np.full(len(size), -1)
        origin[order[freed]] = np.roll(order, 1)[freed]
        return cls(size=size, origin=origin)
