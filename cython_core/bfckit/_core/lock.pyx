"""A spin lock that is biased to the first thread that takes it.

That thread sets a flag with a plain store and then looks whether the bias is still its own. The first other thread
ends the bias for good, and then looks at the flag. Each must see the other's store, so the newcomer has the kernel put
a fence in every thread, and the biased thread needs none. From then on all threads use an atomic exchange.
"""

from bfckit._core.intrinsics cimport exchange_acquire
from bfckit._core.system_calls cimport membarrier, nap


cdef enum:
    SHARED = -1
    FIRST_SPINS = 256
    MOST_SPINS = 16384
    NAP_MICROSECONDS = 20
    # Commands of Linux's `membarrier`.
    QUERY = 0
    FENCE = 1 << 3
    REGISTER_FOR_FENCE = 1 << 4
    DRAIN_MICROSECONDS = 50_000

cdef long offered_commands = membarrier(QUERY)
cdef bint can_fence = offered_commands > 0 and offered_commands & FENCE


cdef void lock_without_bias(SpinLock* spin_lock) noexcept nogil:
    if unlikely(exchange_acquire(&spin_lock.taken, 1)):
        wait_for(&spin_lock.taken)
    if unlikely(spin_lock.bias != SHARED):
        change_bias(spin_lock)
    spin_lock.held = &spin_lock.taken


cdef void wait_for(long* taken) noexcept nogil:
    # Staying off the lock's cache line lets the holder finish a run of calls at full speed.
    cdef long spins = FIRST_SPINS
    cdef long private = 0
    while load_relaxed(taken) or exchange_acquire(taken, 1):
        if spins > MOST_SPINS:
            nap(NAP_MICROSECONDS)
            continue
        for _ in range(spins):
            load_relaxed(&private)
        spins *= 4


cdef void change_bias(SpinLock* spin_lock) noexcept nogil:
    """Give the bias to this thread if it is the first, or else end it. The caller has set `taken`."""
    if spin_lock.bias == 0:
        store_release(&spin_lock.bias, thread_mark() if can_fence else SHARED)
        return
    store_release(&spin_lock.bias, SHARED)
    # Registering takes milliseconds the first time, so a program with one thread never does it.
    if membarrier(REGISTER_FOR_FENCE) or membarrier(FENCE):
        # A sandbox has forbidden the call since the import. A pending store lands in far less time than this.
        nap(DRAIN_MICROSECONDS)
    while load_acquire(&spin_lock.taken_by_bias):
        nap(NAP_MICROSECONDS)
