"""One failed request, as evidence. Whatever its source does not prove is `None` or empty."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bfckit.model.heap import Heap


class Outcome(Enum):
    FATAL = auto()
    RECOVERED = auto()
    UNKNOWN = auto()


class OutcomeEvidence(Enum):
    """What shows the outcome. The first two are fatal, the next three recovered, the rest unknown."""

    EXCEPTION = auto()
    """An out-of-memory exception reached the program."""
    OP_FAILED = auto()
    """The op returned an out-of-memory error, and the log shows nothing of the program after it."""
    SOFT_WARNING = auto()
    """The allocator said that the caller can do without the memory."""
    CARRIED_ON = auto()
    """No error follows, and the job printed more."""
    EXITED_CLEANLY = auto()
    """The job's exit status was 0."""
    LOG_ENDS = auto()
    """The run's log stops before it shows either."""
    LOG_CUT = auto()
    """Lines are missing after the failure, so what follows may be another run."""
    EXCEPTION_AND_STATUS_0 = auto()
    """The exception was caught and printed, or a pipe or a script hid the status."""
    NO_LOG = auto()

    @property
    def outcome(self) -> Outcome:
        if self in (OutcomeEvidence.EXCEPTION, OutcomeEvidence.OP_FAILED):
            return Outcome.FATAL
        if self in (OutcomeEvidence.SOFT_WARNING, OutcomeEvidence.CARRIED_ON, OutcomeEvidence.EXITED_CLEANLY):
            return Outcome.RECOVERED
        return Outcome.UNKNOWN


class Framework(Enum):
    TENSORFLOW = auto()
    JAX = auto()
    XLA = auto()
    """A user of XLA that is not known to be either of the others."""


class Missing(Enum):
    """A part of the full evidence that the source lacks."""

    REQUEST = auto()
    LIMIT = auto()
    CHUNK_LIST = auto()
    """No chunk is listed, as when INFO lines are off."""
    PART_OF_CHUNK_LIST = auto()
    """Some chunks are listed, but they do not add up to the log's own totals."""
    OWN_REPORT = auto()
    """Several reports are mixed, and nothing shows which of them is this request's."""
    REQUESTED_SIZES = auto()
    """There is no dump, so the padding of each chunk is not known."""
    ENDING = auto()
    """Nothing shows what became of the job."""


@dataclass(frozen=True)
class Place:
    source: str | None
    """The file's name as it is shown; `None` for text, bytes or a message."""
    line: int | None = None


@dataclass(frozen=True)
class Quote:
    """A line of a log. The text is the user's: it may hold markup or control characters."""

    text: str
    line: int


@dataclass(frozen=True)
class SizeCount:
    size: int
    count: int


@dataclass(frozen=True, kw_only=True)
class Refusals:
    """The regions that the driver would not give in the same run, up to the failure."""

    count: int
    largest_bytes: int
    smallest_bytes: int
    on_host: bool


@dataclass(frozen=True, kw_only=True)
class Card:
    """The device, as the log describes it when the job starts. Its sizes are rounded."""

    name: str | None = None
    total_bytes: int | None = None
    free_bytes: int | None = None


@dataclass(frozen=True, kw_only=True)
class PeakBuffer:
    """A buffer that is live at the peak of one XLA executable. Its size is rounded."""

    size: int
    op_name: str | None = None
    source_file: str | None = None
    source_line: int | None = None
    shape: str | None = None
    label: str | None = None
    """XLA's label, such as `fusion`, or `parameter` for an argument of the executable."""


@dataclass(frozen=True, kw_only=True)
class Executable:
    """What XLA planned for the executable that failed. It describes no pool, and its sizes are rounded."""

    parameter_bytes: int | None = None
    constant_bytes: int | None = None
    output_bytes: int | None = None
    temp_bytes: int | None = None
    total_bytes: int | None = None
    peak_buffers: tuple[PeakBuffer, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Failure:
    """One request on one allocator in one run, however often it failed. The figures are of one moment."""

    allocator_name: str | None = None
    requested_bytes: int | None = None
    """As the allocator rounded it."""
    op_name: str | None = None
    shape: tuple[int, ...] | None = None
    data_type: str | None = None
    """As the error spells it, such as `float` or `half`."""

    outcome_evidence: OutcomeEvidence = OutcomeEvidence.NO_LOG
    outcome_quote: Quote | None = None
    occurrences: int | None = None
    is_soft: bool = False
    """Every occurrence was a request for scratch memory that the caller could do without."""

    limit_bytes: int | None = None
    pool_bytes: int | None = None
    in_use_bytes: int | None = None
    padding_bytes: int | None = None
    largest_free_bytes: int | None = None
    chunk_count: int | None = None
    peak_bytes: int | None = None
    largest_allocation_bytes: int | None = None
    allocation_count: int | None = None
    approximate: frozenset[str] = frozenset()
    """The names of the fields above that were read from rounded sizes."""

    heap: "Heap | None" = field(default=None, repr=False)
    """There only if every chunk is known."""
    region_sizes: tuple[int, ...] | None = None
    in_use_sizes: tuple[SizeCount, ...] | None = field(default=None, repr=False)
    """All the used chunks by ascending size, where there is no heap but the log's summary is whole."""
    bar: str | None = None
    """The allocator's picture of its pool: 100 cells of `*` (used), `x` (padding) and `_` (free)."""
    allow_growth: bool | None = None

    refusals: Refusals | None = None
    garbage_collections: int = 0
    """How many the run had logged up to the failure."""
    card: Card | None = None
    framework: Framework | None = None
    era: str | None = None
    """The TensorFlow releases that write this dialect, such as `1.14-2.1`."""
    executable: Executable | None = None

    missing: tuple[Missing, ...] = ()
    places: tuple[Place, ...] = ()
    """Where it first appears, then the dumps that were joined with it."""
    run: int = 0
    """Which of the runs that are appended in one log, from 0."""

    @property
    def outcome(self) -> Outcome:
        return self.outcome_evidence.outcome

    @classmethod
    def of_heap(cls, heap: "Heap", **known: Any) -> "Failure":
        """Return the failure with the figures of a heap, and any other fields that are known."""
        return cls(**{**figures_of(heap), **known})


def figures_of(heap: "Heap") -> dict[str, Any]:
    """Return the fields of a `Failure` that a heap proves."""
    figures = {
        "heap": heap,
        "allocator_name": heap.allocator_name,
        "limit_bytes": heap.limit_bytes,
        "pool_bytes": heap.pool_bytes,
        "in_use_bytes": heap.in_use_bytes,
        "padding_bytes": heap.padding_bytes,
        "largest_free_bytes": heap.largest_free_bytes,
        "chunk_count": heap.chunk_count,
        "peak_bytes": heap.peak_bytes,
        "largest_allocation_bytes": heap.largest_allocation_bytes,
        "allocation_count": heap.allocation_count,
        "region_sizes": None if heap.regions is None else tuple(heap.regions.size.tolist()),
    }
    return {name: value for name, value in figures.items() if value is not None}
