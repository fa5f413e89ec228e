"""A sleeping lock for calls to a sub-allocator. It is plain words, so the child of a `fork` can reset it."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals

from bfckit._core.intrinsics cimport exchange_acquire, load_relaxed, store_release
from bfckit._core.system_calls cimport nap


cdef extern from "pythread.h" nogil:
    unsigned long PyThread_get_thread_ident()


cdef enum:
    NAP_MICROSECONDS = 20
    LONGEST_NAP_MICROSECONDS = 1000


cdef bint take_soon(long* word) noexcept nogil:
    cdef unsigned int microseconds = NAP_MICROSECONDS
    with nogil:
        while microseconds <= LONGEST_NAP_MICROSECONDS:
            nap(microseconds)
            if not exchange_acquire(word, 1):
                return True
            microseconds *= 2
    return False


@cython.final
cdef class Gate:
    """A lock that may be held while Python code runs. Waiting for it releases the GIL."""

    cdef bint enter(self) except -1 nogil:
        """Return false, rather than deadlock, if this thread is already inside."""
        if exchange_acquire(&self.taken, 1):
            if self.is_held_here():
                return False
            while not take_soon(&self.taken):
                with gil:
                    PyErr_CheckSignals()
        store_release(&self.owner, <long>PyThread_get_thread_ident())
        return True

    cdef void leave(self) noexcept nogil:
        store_release(&self.owner, 0)
        store_release(&self.taken, 0)

    cdef bint is_held_here(self) noexcept nogil:
        return load_relaxed(&self.owner) == <long>PyThread_get_thread_ident()
