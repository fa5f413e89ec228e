from cpython.exc cimport PyErr_CheckSignals


cdef class Column:
    cdef readonly object array
    cdef Py_buffer view
    cdef void* data
    cdef Py_ssize_t length


cdef Column zeros(Py_ssize_t length, str dtype)
cdef Column column_of(values, str dtype, Py_ssize_t length)


cdef inline int heed_interrupt(Py_ssize_t step) except -1:
    """Let Ctrl-C through, once in many steps of a loop."""
    return 0 if step & 0xFFFF else PyErr_CheckSignals()
