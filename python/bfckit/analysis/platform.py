"""Whose allocator failed, which decides what a user can set."""

import re
from enum import Enum, auto
from typing import NamedTuple

from bfckit.model.failure import Card, Failure, Framework

GIB = 1 << 30

# A recent log gives a card's name but not its size. These are the least that a card of each name has.
_LEAST_GIB = {
    r"H100|H200|H800|B200": 79,
    r"A100|A800|\bA40\b|L40|A6000": 39,
    r"[345]090|\bL4\b|\bA10G?\b|A5000|TITAN RTX": 22,
    r"V100|\bT4\b|[45]080|A4000": 14,
    r"P100|K80|[12]080 Ti|[45]070": 11,
    r"30[678]0|[45]060|[12]0[78]0": 7,
}
_PART_OF_A_CARD = r"MIG|GRID|Laptop|Mobile|-\d+[QC]\b"


class Origin(Enum):
    """How the evidence reached bfckit."""

    FILES = auto()
    RUN = auto()
    REHEARSAL = auto()
    """`run` with a CPU limit."""
    EXCEPTION = auto()
    LIBRARY = auto()
    """One of bfckit's own allocators."""
    REPLAY = auto()


class Memory(Enum):
    DEVICE = auto()
    PINNED = auto()
    """Host memory for copies to and from a device."""
    CPU = auto()
    """TensorFlow's optional BFC allocator for CPU tensors."""
    SYSTEM = auto()
    """CPU tensors, with only the machine's memory for a limit."""
    LIBRARY = auto()


class Stack(Enum):
    TENSORFLOW_1 = auto()
    TENSORFLOW_2 = auto()
    JAX = auto()
    OTHER = auto()


class Platform(NamedTuple):
    memory: Memory
    stack: Stack

    @property
    def is_tensorflow(self) -> bool:
        return self.stack in (Stack.TENSORFLOW_1, Stack.TENSORFLOW_2)

    @property
    def on_device(self) -> bool:
        return self.memory is Memory.DEVICE

    @property
    def on_host(self) -> bool:
        return self.memory in (Memory.PINNED, Memory.CPU, Memory.SYSTEM)


def find_platform(failure: Failure, origin: Origin) -> Platform:
    if origin is Origin.LIBRARY:
        return Platform(Memory.LIBRARY, Stack.OTHER)
    return Platform(memory_of((failure.allocator_name or "").lower()), _stack(failure))


def memory_of(name: str) -> Memory:
    if "host" in name:
        return Memory.PINNED
    if name.startswith("bfc_cpu"):
        return Memory.CPU
    return Memory.SYSTEM if "cpu" in name else Memory.DEVICE


def _stack(failure: Failure) -> Stack:
    if failure.framework is Framework.JAX:
        return Stack.JAX
    if failure.framework is Framework.XLA:
        return Stack.OTHER
    # 2.0 and 2.1 write the dialect of 1.14, but only eager execution names an op like this.
    is_eager = failure.outcome_quote is not None and "[Op:" in failure.outcome_quote.text
    is_old = failure.era is not None and not failure.era.startswith("2")
    return Stack.TENSORFLOW_1 if is_old and not is_eager else Stack.TENSORFLOW_2


def least_card_bytes(card: Card) -> int | None:
    """Return the least memory that a card of this name has."""
    name = card.name or ""
    if re.search(_PART_OF_A_CARD, name):
        return None
    if stated := re.search(r"\b(\d{1,3}) ?GB", name):
        return int(stated[1]) * 10**9
    return next((gib * GIB for pattern, gib in _LEAST_GIB.items() if re.search(pattern, name)), None)
