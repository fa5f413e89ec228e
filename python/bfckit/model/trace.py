"""The events of one allocator, in order."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bfckit._core.errors import InputError
from bfckit.model.labels import Labels
from bfckit.sizes import MAX_SIZE, format_size

if TYPE_CHECKING:
    from bfckit._generated.profile_v1 import XSpace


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
    """Picoseconds since the start of the earliest thread's recording."""
    op_name: Labels | None = None
    shape: Labels | None = None
    data_type: Labels | None = None
    region_type: Labels | None = None
    """What the op wanted the memory for, such as `output` or `temp`."""
    step_id: NDArray[np.int64] | None = None
    """The id of the step that caused the event, or 0. Ids are arbitrary and do not ascend."""

    allocator_name: str | None = None
    limit_bytes: int | None = None
    failed_request_count: int | None = None
    """Requests that found no room. They are not among the events. Only a recorder counts them."""
    allow_growth: bool | None = None
    """This and the next two are the pool's options. Only a recorder knows them."""
    garbage_collection: bool | None = None
    fragmentation_fraction: float | None = None

    def __len__(self) -> int:
        return len(self.size)

    @property
    def allocation_count(self) -> int:
        return int(np.count_nonzero(self.size))

    @property
    def deallocation_count(self) -> int:
        return len(self) - self.allocation_count

    def to_pandas(self) -> Any:
        """Return the columns as a `pandas.DataFrame`, with labels as categoricals. It needs pandas."""
        from bfckit.model.tables import to_pandas

        return to_pandas(self)

    def to_arrow(self) -> Any:
        """Return the columns as a `pyarrow.Table`, with labels as dictionaries. It needs pyarrow."""
        from bfckit.model.tables import to_arrow

        return to_arrow(self)

    def to_profile_bytes(self) -> bytes:
        """Return the trace as an `.xplane.pb` file, for `read_trace` and xprof."""
        from bfckit.model.profile import profile_bytes

        return profile_bytes(self)

    def to_xspace(self) -> "XSpace":
        from bfckit._generated.profile_v1 import XSpace

        return XSpace.parse_from(self.to_profile_bytes())

    @classmethod
    def from_arrays(cls, ids: ArrayLike, sizes: ArrayLike) -> "Trace":
        """Return the trace in which event `i` allocates `sizes[i]` bytes as `ids[i]`, or frees it if 0.

        An id may be used again once it is freed.
        """
        from bfckit._core.event_order import link_frees

        keys, size = _whole_numbers(ids, "ids"), _whole_numbers(sizes, "sizes")
        if len(keys) != len(size):
            raise InputError(f"there are {len(keys):,} ids but {len(size):,} sizes")
        if len(size) and not 0 <= int(size.min()) <= int(size.max()) <= MAX_SIZE:
            row = int(size.argmin() if size.min() < 0 else size.argmax())
            raise InputError(f"event {row} has size {size[row]}; a size is from 0 to {format_size(MAX_SIZE)}")
        size = size.astype(np.int64)
        origin, conflict = link_frees(keys.astype(np.uint64), size)
        if conflict is not None:
            raise InputError(_describe_conflict(keys, size, conflict))
        return cls(size=size, origin=origin)


def _whole_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} must be a flat sequence of whole numbers") from error
    if array.ndim != 1:
        raise InputError(f"{name} must be a flat sequence of whole numbers, not of shape {array.shape}")
    if len(array) and array.dtype.kind not in "iu":
        raise InputError(f"{name} must be whole numbers of at most 64 bits, not {array.dtype} values")
    return array


def _describe_conflict(ids: NDArray[Any], size: NDArray[np.int64], row: int) -> str:
    earlier = np.flatnonzero(ids[:row] == ids[row])
    if size[row]:
        return f"event {row} allocates id {ids[row]}, which is still live from event {earlier[-1]}"
    if len(earlier):
        return f"event {row} frees id {ids[row]}, which event {earlier[-1]} already freed"
    return f"event {row} frees id {ids[row]}, which was never allocated"
