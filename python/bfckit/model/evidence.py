"""Everything that a set of files says about a job's memory."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from bfckit.model.failure import Failure, Place

if TYPE_CHECKING:
    from bfckit.model.trace import Trace


class OtherKind(Enum):
    PYTORCH = auto()
    CUPY = auto()
    NUMPY = auto()
    PYTHON = auto()
    """A plain `MemoryError`."""
    BAD_ALLOC = auto()
    CUDA = auto()
    """The driver or one of its libraries had no memory, outside any BFC allocator."""
    CUDA_MALLOC_ASYNC = auto()
    """TensorFlow's other GPU allocator."""
    TPU = auto()
    KERNEL_OOM_KILLER = auto()
    SLURM_OOM_KILLER = auto()
    CONTAINER_OOM_KILLER = auto()
    RAY_OOM_KILLER = auto()
    KILLED = auto()
    """The shell's word for SIGKILL: often the kernel's OOM killer, but the log does not prove it."""


@dataclass(frozen=True, kw_only=True)
class OtherFailure:
    """A memory failure that is not a BFC allocator's. Those of one kind in one file are folded."""

    kind: OtherKind
    text: str
    """The first such line. It is the user's text: it may hold markup or control characters."""
    place: Place
    occurrences: int = 1


@dataclass(frozen=True)
class Profile:
    source: str | None
    traces: "tuple[Trace, ...]"


@dataclass(frozen=True, kw_only=True)
class Evidence:
    failures: tuple[Failure, ...] = ()
    """In order of first appearance, except that a run's soft failures follow its others."""
    other_failures: tuple[OtherFailure, ...] = ()
    profiles: tuple[Profile, ...] = ()
    sources: tuple[str, ...] = ()
    """The names of the logs, dumps and profiles that were read."""
    skipped: tuple[str, ...] = ()
    """One sentence for each file in a folder that looked useful but could not be read."""
