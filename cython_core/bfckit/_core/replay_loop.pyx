"""A trace's events, run on an allocator in one loop."""

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint64_t

from bfckit._core.errors import InputError

from bfckit._core.allocator cimport Allocator
from bfckit._core.attributes cimport Attributes
from bfckit._core.intrinsics cimport unlikely


cdef enum:
    ALIGNMENT = 64
    # Ctrl-C is checked between batches. A failure can cost as much as thousands of events.
    EVENTS_PER_BATCH = 1 << 18
    FAILURES_PER_BATCH = 256


cdef struct Replay:
    const int64_t* size
    const int64_t* origin
    uint64_t* addresses
    int64_t length
    int64_t position
    int64_t first_failure
    int64_t failure_count


cdef class Words:
    """Holds a buffer of 64-bit words for as long as it lives."""

    cdef Py_buffer view

    def __cinit__(self, column, int flags):
        PyObject_GetBuffer(column, &self.view, PyBUF_C_CONTIGUOUS | flags)

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


def replay_events(Allocator allocator not None, size, origin, addresses, bint keep_going):
    """Run the events and write each allocation's address to `addresses`, which starts as zeros.

    An event of size 0 frees what the event `origin` allocated; it is skipped if that is -1 or failed.
    Returns the index of the first failure, or -1, and the number of failures. With `keep_going`,
    failures are counted but leave no `last_failure`.
    """
    cdef Words sizes = Words(size, 0), origins = Words(origin, 0), results = Words(addresses, PyBUF_WRITABLE)
    if not sizes.view.len == origins.view.len == results.view.len or sizes.view.itemsize != sizeof(int64_t):
        raise InputError("a trace's columns must be 64-bit and of one length")
    cdef Replay replay = Replay(
        size=<int64_t*>sizes.view.buf,
        origin=<int64_t*>origins.view.buf,
        addresses=<uint64_t*>results.view.buf,
        length=sizes.view.len // sizeof(int64_t),
        position=0,
        first_failure=-1,
        failure_count=0,
    )
    while replay.position < replay.length and (keep_going or not replay.failure_count):
        with nogil:
            run_batch(allocator, &replay, keep_going)
        PyErr_CheckSignals()
    return replay.first_failure, replay.failure_count


cdef int run_batch(Allocator allocator, Replay* replay, bint keep_going) except -1 nogil:
    cdef const int64_t* size = replay.size
    cdef const int64_t* origin = replay.origin
    cdef uint64_t* addresses = replay.addresses
    cdef Attributes carry_on = Attributes(False, False, True, NULL)
    cdef Attributes* attributes = &carry_on if keep_going else NULL
    cdef int64_t event, stop = min(replay.length, replay.position + EVENTS_PER_BATCH)
    for event in range(replay.position, stop):
        if size[event] == 0:
            if <uint64_t>origin[event] < <uint64_t>event:
                allocator.deallocate(addresses[origin[event]])
            continue
        addresses[event] = allocator.try_allocate(ALIGNMENT, size[event], attributes)
        if unlikely(addresses[event] == 0):
            if replay.failure_count == 0:
                replay.first_failure = event
            replay.failure_count += 1
            if not keep_going or replay.failure_count % FAILURES_PER_BATCH == 0:
                stop = event + 1
                break
    replay.position = stop
    return 0
