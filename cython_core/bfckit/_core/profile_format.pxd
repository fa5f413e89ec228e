# The tags of `XSpace` and its parts that hold a string, a message or something that a trace needs.

from bfckit._core.wire cimport BYTES, FIXED64, VARINT

cdef enum:
    SPACE_PLANE = 1 << 3 | BYTES
    SPACE_ERROR = 2 << 3 | BYTES
    SPACE_WARNING = 3 << 3 | BYTES
    SPACE_HOSTNAME = 4 << 3 | BYTES

    PLANE_NAME = 2 << 3 | BYTES
    PLANE_LINE = 3 << 3 | BYTES
    PLANE_EVENT_METADATA = 4 << 3 | BYTES
    PLANE_STAT_METADATA = 5 << 3 | BYTES
    PLANE_STAT = 6 << 3 | BYTES

    ENTRY_KEY = 1 << 3 | VARINT
    ENTRY_VALUE = 2 << 3 | BYTES

    METADATA_NAME = 2 << 3 | BYTES
    STAT_METADATA_DESCRIPTION = 3 << 3 | BYTES
    EVENT_METADATA_DISPLAY_NAME = 4 << 3 | BYTES
    EVENT_METADATA_STAT = 5 << 3 | BYTES
    EVENT_METADATA_CHILD_IDS = 6 << 3 | BYTES

    LINE_NAME = 2 << 3 | BYTES
    LINE_TIMESTAMP_NS = 3 << 3 | VARINT
    LINE_EVENT = 4 << 3 | BYTES
    LINE_DISPLAY_NAME = 11 << 3 | BYTES

    EVENT_METADATA_ID = 1 << 3 | VARINT
    EVENT_OFFSET_PS = 2 << 3 | VARINT
    EVENT_STAT = 4 << 3 | BYTES
    EVENT_NUM_OCCURRENCES = 5 << 3 | VARINT

    STAT_METADATA_ID = 1 << 3 | VARINT
    STAT_DOUBLE = 2 << 3 | FIXED64
    STAT_UINT64 = 3 << 3 | VARINT
    STAT_INT64 = 4 << 3 | VARINT
    STAT_STRING = 5 << 3 | BYTES
    STAT_BYTES = 6 << 3 | BYTES
    STAT_REF = 7 << 3 | VARINT
