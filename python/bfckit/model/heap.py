"""One moment of one allocator."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bfckit.model.labels import Labels

if TYPE_CHECKING:
    from bfckit._generated.memory_v1 import MemoryDump


@dataclass(frozen=True, eq=False)
class Regions:
    """The pieces of memory that make up a pool."""

    address: NDArray[np.uint64]
    size: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class History:
    """The bytes in use after each of an allocator's latest actions, oldest first."""

    action_count: NDArray[np.uint64]
    in_use_bytes: NDArray[np.int64]


@dataclass(frozen=True, eq=False, kw_only=True)
class Heap:
    """Every chunk of a pool, used or free, in address order."""

    address: NDArray[np.uint64]
    size: NDArray[np.int64]
    in_use: NDArray[np.bool_]
    requested_size: NDArray[np.int64] | None = None
    """What the holder asked for; 0 for a hole."""
    op_name: Labels | None = None
    step_id: NDArray[np.uint64] | None = None
    action_count: NDArray[np.uint64] | None = None
    freed_at_count: NDArray[np.uint64] | None = None

    allocator_name: str | None = None
    limit_bytes: int | None = None
    regions: Regions | None = None
    central_gap_address: int | None = None
    """The hole between the two ends of a partitioned pool."""
    allocation_count: int | None = None
    peak_bytes: int | None = None
    largest_allocation_bytes: int | None = None
    history: History | None = None

    @property
    def chunk_count(self) -> int:
        return len(self.size)

    @property
    def pool_bytes(self) -> int:
        return int(self.size.sum())

    # Multiplying by a mask is several times as fast as NumPy's `where=` when used and free chunks alternate.

    @property
    def in_use_bytes(self) -> int:
        return int((self.size * self.in_use).sum())

    @property
    def largest_free_bytes(self) -> int:
        return int((self.size * ~self.in_use).max(initial=0))

    @property
    def padding_bytes(self) -> int | None:
        if self.requested_size is None:
            return None
        return self.in_use_bytes - int((self.requested_size * self.in_use).sum())

    def to_pandas(self) -> Any:
        """Return the columns as a `pandas.DataFrame`, with labels as categoricals. It needs pandas."""
        from bfckit.model.tables import to_pandas

        return to_pandas(self)

    def to_arrow(self) -> Any:
        """Return the columns as a `pyarrow.Table`, with labels as dictionaries. It needs pyarrow."""
        from bfckit.model.tables import to_arrow

        return to_arrow(self)

    def to_dump_bytes(self) -> bytes:
        """Return the heap as the file that TensorFlow would write. A dump has no limit and no regions."""
        from bfckit.model.memory_dump import dump_bytes

        return dump_bytes(self)

    def to_memory_dump(self) -> "MemoryDump":
        from bfckit._generated.memory_v1 import MemoryDump

        return MemoryDump._from_serialized(self.to_dump_bytes())
