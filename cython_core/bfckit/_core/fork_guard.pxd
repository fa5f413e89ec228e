cimport cython

from bfckit._core.gate cimport Gate
from bfckit._core.lock cimport SpinLock


cdef struct Link:
    Link* previous
    Link* next
    SpinLock* spin_lock
    void* gate  # A Gate, or NULL.


@cython.final
@cython.no_gc
cdef class ForkGuard:
    cdef Link link
    cdef Gate gate


cdef ForkGuard guard_against_fork(SpinLock* spin_lock, Gate gate)
