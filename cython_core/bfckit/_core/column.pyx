"""NumPy arrays as plain C pointers, through the buffer protocol alone."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer

import numpy as np

from bfckit._core.errors import InputError


cdef class Column:
    """Keeps the memory of a contiguous array or a bytes-like object in place while `data` is in use."""

    def __cinit__(self, array):
        PyObject_GetBuffer(array, &self.view, PyBUF_SIMPLE)
        self.array = array
        self.data = self.view.buf
        self.length = len(array)

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


cdef Column zeros(Py_ssize_t length, str dtype):
    """A new column. The pages of a large one cost nothing until they are written."""
    return Column(np.zeros(length, dtype))


cdef Column column_of(values, str dtype, Py_ssize_t length):
    """`values`, copied only if they are not yet laid out as C needs them. None gives zeros."""
    if values is None:
        return zeros(length, dtype)
    array = np.require(values, dtype, ["C_CONTIGUOUS", "ALIGNED"])
    if array.shape != (length,):
        raise InputError(f"a column has shape {array.shape} where {length} rows are needed")
    return Column(array)
