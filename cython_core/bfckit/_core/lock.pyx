"""A spin lock for the heap, and a sleeping lock for calls to a sub-allocator."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport (
    NOWAIT_LOCK,
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
)

from bfckit._core.intrinsics cimport load_relaxed


cdef extern from "pythread.h" nogil:
    unsigned long PyThread_get_thread_ident()
    int PyThread_acquire_lock_timed(PyThread_type_lock mutex, long long microseconds, int interruptible)


cdef enum:
    FIRST_SPINS = 256
    MOST_SPINS = 16384
    SIGNAL_CHECK_MICROSECONDS = 100_000
    NAP_MICROSECONDS = 20

# Always held, so a timed wait on it is a portable sleep that needs no GIL.
cdef PyThread_type_lock never_free = PyThread_allocate_lock()
PyThread_acquire_lock(never_free, WAIT_LOCK)


cdef void wait_for(SpinLock* spin_lock) noexcept nogil:
    # Staying off the lock's cache line lets the holder finish a run of calls at full speed.
    cdef long spins = FIRST_SPINS
    cdef long private = 0
    while load_relaxed(spin_lock) or exchange_acquire(spin_lock, 1):
        if spins > MOST_SPINS:
            PyThread_acquire_lock_timed(never_free, NAP_MICROSECONDS, 0)
            continue
        for _ in range(spins):
            load_relaxed(&private)
        spins *= 4


cdef bint acquire_soon(PyThread_type_lock mutex) noexcept nogil:
    with nogil:
        return PyThread_acquire_lock_timed(mutex, SIGNAL_CHECK_MICROSECONDS, 0)


@cython.final
cdef class Gate:
    """A lock that may be held while Python code runs. Waiting for it releases the GIL."""

    def __cinit__(self):
        self.mutex = PyThread_allocate_lock()
        if self.mutex == NULL:
            raise MemoryError

    def __dealloc__(self):
        if self.mutex != NULL:
            PyThread_free_lock(self.mutex)

    cdef bint enter(self) except -1 nogil:
        """Return false, rather than deadlock, if this thread is already inside."""
        cdef long thread = <long>PyThread_get_thread_ident()
        if not PyThread_acquire_lock(self.mutex, NOWAIT_LOCK):
            if load_relaxed(&self.owner) == thread:
                return False
            while not acquire_soon(self.mutex):
                with gil:
                    PyErr_CheckSignals()
        store_release(&self.owner, thread)
        return True

    cdef void leave(self) noexcept nogil:
        store_release(&self.owner, 0)
        PyThread_release_lock(self.mutex)
