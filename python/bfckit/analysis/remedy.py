"""Something that a user can do. No text from a log ever goes into a line to paste."""

from enum import Enum, auto
from typing import NamedTuple


class AdviceKind(Enum):
    NOTHING = auto()
    SMALLER_BATCH = auto()
    FEED_BATCHES = auto()
    DROP_REFERENCES = auto()
    FREE_MEMORY = auto()
    RAISE_LIMIT = auto()
    GROWTH_OFF = auto()
    GROWTH_ON = auto()
    GARBAGE_COLLECTION = auto()
    LESS_PADDING = auto()
    MIXED_PRECISION = auto()
    RECOMPUTE = auto()
    DONATE_ARGUMENTS = auto()
    SMALLER_MODEL = auto()
    CUDA_MALLOC_ASYNC = auto()
    HIDE_GPU = auto()
    FULL_EVIDENCE = auto()
    PROFILE = auto()


class Advice(NamedTuple):
    kind: AdviceKind
    action: str
    line: str | None
    evidence: str
