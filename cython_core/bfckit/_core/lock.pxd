from bfckit._core.intrinsics cimport keep_order, load_acquire, load_relaxed, store_release, unlikely
from bfckit._core.system_calls cimport thread_mark


# Guards short stretches of plain C. Its holder never runs Python code or waits for anything. All zero is unlocked.
cdef struct SpinLock:
    long bias  # The mark of the only thread that has ever taken it; or 0 before the first, or -1 once shared.
    long taken_by_bias
    long taken
    long* held  # Which of the two the holder has set.


cdef void lock_without_bias(SpinLock* spin_lock) noexcept nogil


cdef inline void lock(SpinLock* spin_lock) noexcept nogil:
    cdef long thread = thread_mark()
    if not unlikely(load_relaxed(&spin_lock.bias) != thread):
        store_release(&spin_lock.taken_by_bias, 1)
        keep_order()
        if not unlikely(load_acquire(&spin_lock.bias) != thread):
            spin_lock.held = &spin_lock.taken_by_bias
            return
        store_release(&spin_lock.taken_by_bias, 0)
    lock_without_bias(spin_lock)


cdef inline void unlock(SpinLock* spin_lock) noexcept nogil:
    store_release(spin_lock.held, 0)
