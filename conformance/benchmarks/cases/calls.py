"""One allocation and free from Python, beside cffi and pyarrow."""

from collections.abc import Iterator

import cffi
import pyarrow

import bfckit
from bfckit.sizes import format_size
from conformance.benchmarks.rounds import duel, statement
from conformance.benchmarks.row import Row

# The work, the peer, its statement and bfckit's, and the target.
CASES = (
    (
        "`allocate_raw` and `deallocate_raw`",
        f"cffi {cffi.__version__}",
        "libc.free(libc.malloc(size))",
        "pool.deallocate_raw(pool.allocate_raw(64, size))",
        3,
    ),
    (
        "`allocate` and drop",
        f"pyarrow {pyarrow.__version__}",
        "pyarrow.allocate_buffer(size)",
        "pool.allocate(size)",
        2,
    ),
)


def rows() -> Iterator[Row]:
    ffi = cffi.FFI()
    ffi.cdef("void *malloc(size_t); void free(void *);")
    names = {"libc": ffi.dlopen(None), "pyarrow": pyarrow, "pool": bfckit.BFCAllocator("1GiB")}
    for work, peer, their_code, our_code, target in CASES:
        for size in (64, 4096, 1 << 20):
            theirs, ours = (
                statement(code, names | {"size": size}, 20_000) for code in (their_code, our_code)
            )
            yield Row(f"{work}, {format_size(size)}", peer, *duel(theirs, ours, 51), target)
