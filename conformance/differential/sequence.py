"""A sequence: one setup and its operations. Any subset of the operations is a valid sequence too."""

import json
from enum import IntEnum
from typing import Any, NamedTuple


class Do(IntEnum):
    ALLOCATE = 0
    FREE = 1
    DESCRIBE = 2  # The requested size, allocated size and id.
    SET_FRONTIER = 3
    GET_STATS = 4  # With the timing count, and a tracker's sizes.
    CLEAR_STATS = 5
    LOOK = 6  # The dump, the occupancy bar and the trackers' records.


class Operation(NamedTuple):
    do: int
    name: int = 0  # Ties a request to its free. Both are skipped if the name is not live.
    level: int = 0  # How many trackers the call passes through.
    size: int = 0
    alignment: int = 64
    lag: int = 0  # If not 0, a bound or frontier of the frees so far, plus 2, less this.
    upper_end: int = 0


# An `Operation`'s fields. Plain tuples are several times faster to make.
Fields = tuple[int, int, int, int, int, int, int]


class Setup(NamedTuple):
    memory_limit: int
    allow_growth: bool = True
    garbage_collection: bool = False
    fragmentation_fraction: float = 0.0
    timing_counter: bool = False
    enable_spatial_partitioning: bool = False
    # The sub-allocator. A size of 0 turns its feature off.
    layout: str = "ascending"
    offset: int = 0  # Moves every region off the large alignments.
    joins: bool = False
    capacity: int = 0
    largest_region: int = 0
    granule: int = 0  # Regions are rounded up to a multiple of this.
    # The trackers' `track_sizes`, from the innermost, and whether they wrap a system allocator, not a pool.
    trackers: tuple[bool, ...] = ()
    system: bool = False


class Sequence(NamedTuple):
    setup: Setup
    operations: list[Fields]

    def first(self, count: int) -> "Sequence":
        return Sequence(self.setup, self.operations[:count])

    def to_text(self) -> str:
        """JSON Lines: the setup and then each operation, without the fields that have their default."""
        lines = [json.dumps(_without_defaults(self.setup)), *map(operation_text, self.operations)]
        return "\n".join(lines) + "\n"

    @classmethod
    def from_text(cls, text: str) -> "Sequence":
        try:
            options, *rows = (json.loads(line) for line in text.splitlines() if line.strip())
            setup = Setup(**options)
            operations: list[Fields] = [
                Operation(**row | {"do": Do[row["do"].upper()].value}) for row in rows
            ]
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"not a saved sequence: {error!r}") from None
        return cls(setup._replace(trackers=tuple(setup.trackers)), operations)


def operation_text(fields: Fields) -> str:
    return json.dumps(_without_defaults(Operation(*fields)) | {"do": Do(fields[0]).name.lower()})


def _without_defaults(row: Setup | Operation) -> dict[str, Any]:
    return {name: value for name, value in row._asdict().items() if value != row._field_defaults.get(name)}
