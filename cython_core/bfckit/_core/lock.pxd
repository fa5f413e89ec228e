from bfckit._core.intrinsics cimport exchange_acquire, store_release, unlikely


# Guards short stretches of plain C. Its holder never runs Python code or waits for anything.
ctypedef long SpinLock


cdef void wait_for(SpinLock* spin_lock) noexcept nogil


cdef inline void lock(SpinLock* spin_lock) noexcept nogil:
    if unlikely(exchange_acquire(spin_lock, 1)):
        wait_for(spin_lock)


cdef inline void unlock(SpinLock* spin_lock) noexcept nogil:
    store_release(spin_lock, 0)


cdef class Gate:
    cdef long taken
    cdef long owner

    cdef bint enter(self) except -1 nogil
    cdef void leave(self) noexcept nogil
    cdef bint is_held_here(self) noexcept nogil
