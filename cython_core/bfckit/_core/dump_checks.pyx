"""Finds the chunks that cannot be. Each check is one pass, with no temporary column."""

from libc.stdint cimport int64_t, uint64_t

from bfckit._core.column cimport Column, column_of


def check_sizes(size, requested_size):
    """Return the first row whose size is not positive or is below its request, or -1; and the sum before it."""
    cdef Column sizes = column_of(size, "int64", len(size))
    cdef Column requests = column_of(requested_size, "int64", sizes.length)
    cdef Py_ssize_t row
    cdef int64_t chunk_size
    cdef uint64_t total = 0, carries = 0
    for row in range(sizes.length):
        chunk_size = (<int64_t*>sizes.data)[row]
        if chunk_size <= 0 or (<uint64_t*>requests.data)[row] > <uint64_t>chunk_size:
            break
        total += <uint64_t>chunk_size
        carries += total < <uint64_t>chunk_size
    else:
        row = -1
    return row, (<object>carries << 64) + total


def first_out_of_order(address, size):
    """Return the first row that starts below the end of the one before, or -1."""
    cdef Column addresses = column_of(address, "uint64", len(address))
    cdef Column sizes = column_of(size, "int64", addresses.length)
    cdef const uint64_t* starts = <uint64_t*>addresses.data
    cdef Py_ssize_t row
    for row in range(1, addresses.length):
        if starts[row] < starts[row - 1] or starts[row] - starts[row - 1] < (<uint64_t*>sizes.data)[row - 1]:
            return row
    return -1
