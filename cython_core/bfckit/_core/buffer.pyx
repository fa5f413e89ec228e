"""Memory that frees itself."""

cimport cython
from cpython.buffer cimport PyBUF_ANY_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_FillInfo
from cpython.ref cimport Py_DECREF

from bfckit._core.errors import BufferInUseError, ClosedError

# Consumers take a null pointer for an error, even with no bytes behind it.
cdef uint64_t no_bytes = 0


@cython.final
@cython.no_gc_clear
cdef class Buffer:
    """Writable bytes from `Allocator.allocate`. It keeps its allocator alive, and frees itself when dropped."""

    def __init__(self):
        raise TypeError("a Buffer comes from allocator.allocate(num_bytes)")

    def __dealloc__(self):
        if self.start:
            self.release(self.allocator, self.start)

    @property
    def address(self):
        """Where the bytes start; 0 if there are none."""
        self.check_open()
        return self.start

    def close(self):
        """Free the memory now. Raise `BufferInUseError` while a view exists. Closing again does nothing."""
        if self.view_count:
            raise BufferInUseError(f"this Buffer cannot be freed: drop its views first (it has {self.view_count})")
        self.closed = True
        cdef uint64_t address = self.start
        if address and not self.has_silent_view:
            self.start = 0
            self.release(self.allocator, address)

    def __enter__(self):
        self.check_open()
        return self

    def __exit__(self, error_type, error, traceback):
        # A traceback can hold views. Then the error matters more, and the memory goes when they do.
        if error_type is None or not self.view_count:
            self.close()

    def __len__(self):
        return self.length

    def __repr__(self):
        return f"<Buffer of {self.length} bytes{', closed' if self.closed else f' at {self.start:#x}'}>"

    def __reduce__(self):
        raise TypeError("a Buffer cannot be pickled or copied: use bytes(buffer)")

    def __getbuffer__(self, Py_buffer* view, int flags):
        fill(view, Loan(self), flags)
        # NumPy asks in these ways for `ndarray(buffer=...)` and for the data of an `__array_interface__`. It
        # releases the view at once and goes on using the memory, with a reference to the Buffer, so from now on
        # the memory stays as long as the Buffer. `readinto` cannot be told from the second.
        self.has_silent_view |= flags == PyBUF_ANY_CONTIGUOUS | PyBUF_WRITABLE or flags == PyBUF_WRITABLE

    def __releasebuffer__(self, Py_buffer* view):
        # Without this method, `numpy.frombuffer` would not keep its view.
        pass

    cdef int check_open(self) except -1:
        if self.closed:
            raise ClosedError("this Buffer is closed")
        return 0


@cython.final
@cython.internal
@cython.no_gc_clear
cdef class Loan:
    """The owner of one view. It counts as long as it lives, since some consumers keep it and not the view."""

    cdef Buffer buffer

    def __cinit__(self, Buffer buffer not None):
        self.buffer = buffer
        buffer.view_count += 1

    def __dealloc__(self):
        if self.buffer is not None:
            self.buffer.view_count -= 1

    def __getbuffer__(self, Py_buffer* view, int flags):
        fill(view, self, flags)


cdef int fill(Py_buffer* view, Loan loan, int flags) except -1:
    cdef Buffer buffer = loan.buffer
    buffer.check_open()
    cdef void* start = <void*><size_t>buffer.start if buffer.start else &no_bytes
    # Cython has put None in `view.obj`, and this call overwrites it without giving up that reference.
    PyBuffer_FillInfo(view, None, start, buffer.length, False, flags)
    Py_DECREF(None)
    view.obj = loan
    return 0


cdef Buffer new_buffer(object allocator, Release release):
    """Return a Buffer of no bytes, for the caller to set its `start` and `length`."""
    cdef Buffer buffer = Buffer.__new__(Buffer)
    buffer.allocator, buffer.release = allocator, release
    return buffer
