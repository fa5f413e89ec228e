"""Holds every spin lock across a `fork`, so that the child finds each allocator whole and unlocked.

No thread holds two spin locks, so they can be taken in any order.
"""

cimport cython

from bfckit._core.lock cimport lock, unlock
from bfckit._core.system_calls cimport at_fork

cdef SpinLock ring_lock
cdef Link ring = Link(&ring, &ring, NULL, NULL)


@cython.final
@cython.no_gc
cdef class ForkGuard:
    """Keeps a lock in the ring. It must be an attribute of the object that contains the lock."""

    def __dealloc__(self):
        if self.link.next != NULL:
            lock(&ring_lock)
            self.link.previous.next, self.link.next.previous = self.link.next, self.link.previous
            unlock(&ring_lock)


cdef ForkGuard guard_against_fork(SpinLock* spin_lock, Gate gate):
    cdef ForkGuard guard = ForkGuard.__new__(ForkGuard)
    guard.gate = gate
    lock(&ring_lock)
    guard.link = Link(&ring, ring.next, spin_lock, NULL)
    if gate is not None:
        guard.link.gate = <void*>gate
    ring.next.previous = &guard.link
    ring.next = &guard.link
    unlock(&ring_lock)
    return guard


cdef void lock_all() noexcept nogil:
    lock(&ring_lock)
    cdef Link* link = ring.next
    while link != &ring:
        lock(link.spin_lock)
        link = link.next


cdef void unlock_all() noexcept nogil:
    cdef Link* link = ring.next
    while link != &ring:
        unlock(link.spin_lock)
        link = link.next
    unlock(&ring_lock)


cdef void start_child() noexcept nogil:
    # A thread inside a gate may need the GIL, so the parent cannot wait for it. At worst, the child loses
    # the one region that was on its way in or out.
    cdef Link* link = ring.next
    while link != &ring:
        if link.gate != NULL and not (<Gate>link.gate).is_held_here():
            (<Gate>link.gate).leave()
        reset(link.spin_lock)
        link = link.next
    reset(&ring_lock)


cdef void reset(SpinLock* spin_lock) noexcept nogil:
    # Unlocking is not enough: a thread that the child lacks may have been ending the bias.
    spin_lock[0] = SpinLock(0, 0, 0, NULL)


if at_fork(lock_all, unlock_all, start_child):
    raise MemoryError
