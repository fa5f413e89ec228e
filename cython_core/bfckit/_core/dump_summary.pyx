"""The figures that a dump derives from its chunks: the writer stores them, and the reader checks them."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from bfckit._core.column cimport Column, column_of, heed_interrupt, zeros
from bfckit._core.dump_format cimport BIN_COUNT, SUMMARY_NUMBERS, bin_of

cdef struct Summary:
    uint64_t bin
    uint64_t bytes_in_use
    uint64_t bytes
    uint64_t chunks_in_use
    uint64_t chunks


def summarize_bins(size, in_use, Py_ssize_t gap_row):
    """Return a row of `BinSummary` fields for each bin. The central gap, at `gap_row`, is in none."""
    cdef Column sizes = column_of(size, "int64", len(size))
    cdef Column used = column_of(in_use, "bool", sizes.length)
    cdef Column table = zeros(BIN_COUNT * SUMMARY_NUMBERS, "int64")
    cdef Summary* summaries = <Summary*>table.data
    cdef Summary* summary
    cdef Py_ssize_t row
    cdef int64_t chunk_size
    cdef bint is_used
    for row in range(BIN_COUNT):
        summaries[row].bin = row
    for row in range(sizes.length):
        heed_interrupt(row)
        if row == gap_row:
            continue
        chunk_size = (<int64_t*>sizes.data)[row]
        is_used = (<uint8_t*>used.data)[row] != 0
        summary = &summaries[bin_of(chunk_size)]
        summary.bytes_in_use += chunk_size * is_used
        summary.bytes += chunk_size
        summary.chunks_in_use += is_used
        summary.chunks += 1
    return table.array.reshape(BIN_COUNT, SUMMARY_NUMBERS)
