# The tags of `MemoryDump` and its parts, and TensorFlow's bins.

from libc.stdint cimport int64_t

from bfckit._core.intrinsics cimport highest_bit
from bfckit._core.wire cimport BYTES, FIXED32, VARINT

cdef enum:
    DUMP_ALLOCATOR_NAME = 1 << 3 | BYTES
    DUMP_BIN_SUMMARY = 2 << 3 | BYTES
    DUMP_CHUNK = 3 << 3 | BYTES
    DUMP_SNAP_SHOT = 4 << 3 | BYTES
    DUMP_STATS = 5 << 3 | BYTES

    CHUNK_ADDRESS = 1 << 3 | VARINT
    CHUNK_SIZE = 2 << 3 | VARINT
    CHUNK_REQUESTED_SIZE = 3 << 3 | VARINT
    CHUNK_BIN = 4 << 3 | VARINT
    CHUNK_OP_NAME = 5 << 3 | BYTES
    CHUNK_FREED_AT_COUNT = 6 << 3 | VARINT
    CHUNK_ACTION_COUNT = 7 << 3 | VARINT
    CHUNK_IN_USE = 8 << 3 | VARINT
    CHUNK_STEP_ID = 9 << 3 | VARINT

    STATS_FRAGMENTATION_METRIC = 5 << 3 | FIXED32

# Every other field is a whole number, and they are numbered from 1.
cdef enum:
    SUMMARY_NUMBERS = 5
    SNAP_SHOT_NUMBERS = 2
    STATS_NUMBERS = 4

cdef enum:
    BIN_COUNT = 21
    NO_BIN = -1


cdef inline int bin_of(int64_t size) noexcept:
    """Bin `i` starts at `256 << i`."""
    return min(<int>highest_bit(max(size, 0) >> 8 | 1), <int>BIN_COUNT - 1)
