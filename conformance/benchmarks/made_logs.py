"""Writes large logs in the dialect of TensorFlow 2.18."""

import random
from collections.abc import Iterator
from pathlib import Path

_HEADER = "2027-01-04 21:22:04.593811: {} external/local_xla/xla/tsl/framework/bfc_allocator.cc:1089] "
_INFO, _WARNING = _HEADER.format("I"), _HEADER.format("W")
_STEP = (
    "\x1b[1m{step}/90000\x1b[0m \x1b[32m━━━━━━━━━━━━━━━━━━━━\x1b[0m \x1b[1m41s\x1b[0m 87ms/step"
    " - accuracy: {0:.4f} - loss: {1:.4f}\n"
    "I0104 21:22:04.{step:06} 140074989942592 train.py:212] step {step}: learning rate {2:.3e},"
    " {3:.1f} examples/sec, memory in use {4:.2f} GiB\n"
)


def failure(chunk_count: int, request: int) -> Iterator[str]:
    """Yield the lines of one failure in a full pool, where every third chunk is a hole."""
    sizes = [256 << row % 5 for row in range(chunk_count)]
    pool, in_use = sum(sizes), sum(sizes) - sum(sizes[::3])
    yield (
        f"{_WARNING}Allocator (GPU_0_bfc) ran out of memory trying to allocate {request / 2**20:.2f}MiB"
        f" (rounded to {request})requested by op model/dense/MatMul\n"
    )
    yield f"{_INFO}Next region of size {pool}\n"
    address = 0x7F0000000000
    for row, size in enumerate(sizes):
        state, link = "InUse" if row % 3 else "Free ", row + 1 if row + 1 < chunk_count else 2**64 - 1
        yield f"{_INFO}{state} at {address:x} of size {size} next {link}\n"
        address += size
    yield f"{_INFO}Total bytes in pool: {pool} memory_limit_: {pool} available bytes: 0 curr_region_\n"
    yield f"{_INFO}Stats: \nLimit: {pool:20}\nInUse: {in_use:20}\nMaxInUse: {pool:17}\n\n"
    yield f"{_WARNING}{'*' * 100}\n"


def write_training(path: Path, size: int, line_end: str = "\n") -> None:
    """So many bytes of progress, and then a failure."""
    generator = random.Random(0)
    steps = (_STEP.format(*(generator.random() for _ in range(5)), step=step) for step in range(50_000))
    block = "".join(steps).replace("\n", line_end).encode()
    with path.open("wb") as file:
        while file.tell() < size:
            file.write(block)
        file.write("".join(failure(1000, 1 << 30)).encode())


def write_failures(path: Path, count: int, chunk_count: int) -> None:
    """So many failures, each of another request."""
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            file.writelines(failure(chunk_count, (64 << 20) + 256 * number))
