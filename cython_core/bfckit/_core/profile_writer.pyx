"""From columns straight to the bytes of an `XSpace` with one line of memory events."""

from libc.stdint cimport uint8_t, uint64_t

from bfckit._core cimport profile_format as tags
from bfckit._core.column cimport Column, column_of, heed_interrupt, zeros
from bfckit._core.wire_output cimport close_message, put_number, put_varint

from bfckit._core.errors import InputError

cdef enum:
    BLOCK_BYTES = 1 << 16
    MOST_STATS = 16
    LONGEST_EVENT = 16 + 16 * 24
    MOST_BYTES = 0x7FFF_FFFF
    ALLOCATION = 1
    DEALLOCATION = 2

DOUBLE, INT64, REF = tags.STAT_DOUBLE, tags.STAT_INT64, tags.STAT_REF
KIND_IDS = {"MemoryAllocation": ALLOCATION, "MemoryDeallocation": DEALLOCATION}


cdef struct StatColumn:
    uint64_t metadata_id
    const uint8_t* tags
    const uint64_t* values


cdef inline uint8_t* put_member(uint8_t* at, uint8_t tag, uint64_t value) noexcept:
    """A member of a oneof is written even if it is 0."""
    cdef int index
    at[0] = tag
    if tag != tags.STAT_DOUBLE:
        return put_varint(at + 1, value)
    for index in range(8):
        at[1 + index] = <uint8_t>(value >> 8 * index)
    return at + 9


cdef inline uint8_t* put_stat(uint8_t* at, const StatColumn* stat, Py_ssize_t row) noexcept:
    if stat.tags[row] == 0:
        return at
    cdef uint8_t* end = put_number(at + 2, tags.STAT_METADATA_ID, stat.metadata_id)
    return close_message(at, tags.EVENT_STAT, put_member(end, stat.tags[row], stat.values[row]))


cdef list as_field(uint8_t tag, list pieces):
    cdef uint8_t prefix[11]
    length = sum(map(len, pieces))
    if length > MOST_BYTES:
        raise InputError("the trace needs a profile of more than 2 GiB, which is protobuf's limit")
    return [prefix[:put_member(prefix, tag, length) - <uint8_t*>prefix], *pieces]


def write_profile(*, bytes plane not None, bytes line not None, is_allocation, offset_ps, list stats not None):
    """`plane` and `line` are those messages without events.

    A stat is its metadata id, a column of tags, where 0 leaves it out of an event, and a column of 64-bit words.
    """
    cdef Py_ssize_t row, count = len(is_allocation)
    cdef Column kinds = column_of(is_allocation, "bool", count), offsets = column_of(offset_ps, "int64", count)
    cdef StatColumn columns[MOST_STATS]
    cdef int index, stat_count = len(stats)
    if stat_count > MOST_STATS:
        raise InputError(f"an event has at most {MOST_STATS} stats")
    held = [(column_of(stat[1], "uint8", count), column_of(stat[2], "int64", count)) for stat in stats]
    cdef Column stat_tags, values
    for index, (stat_tags, values) in enumerate(held):
        columns[index] = StatColumn(stats[index][0], <uint8_t*>stat_tags.data, <uint64_t*>values.data)

    cdef Column block = zeros(BLOCK_BYTES + LONGEST_EVENT, "uint8")
    cdef uint8_t* start = <uint8_t*>block.data
    cdef uint8_t* at = start
    cdef uint8_t* end
    pieces = [line]
    for row in range(count):
        heed_interrupt(row)
        end = put_number(at + 2, tags.EVENT_METADATA_ID, ALLOCATION if (<uint8_t*>kinds.data)[row] else DEALLOCATION)
        end = put_member(end, tags.EVENT_OFFSET_PS, (<uint64_t*>offsets.data)[row])
        for index in range(stat_count):
            end = put_stat(end, &columns[index], row)
        at = close_message(at, tags.LINE_EVENT, end)
        if at - start >= BLOCK_BYTES or row == count - 1:
            pieces.append(start[:at - start])
            at = start
    return b"".join(as_field(tags.SPACE_PLANE, [plane, *as_field(tags.PLANE_LINE, pieces)]))
