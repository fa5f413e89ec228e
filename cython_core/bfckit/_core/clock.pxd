"""The time of day, for the events of trackers and recorders."""

from libc.stdint cimport int64_t, uint64_t

from bfckit._core.intrinsics cimport HAS_CYCLE_COUNT, cycle_count


cdef extern from "<time.h>" nogil:
    struct timespec:
        long long tv_sec
        long tv_nsec
    enum: TIME_UTC
    int timespec_get(timespec* now, int base)


# All zero is one that has not been read.
cdef struct MicrosecondClock:
    int64_t micros
    uint64_t read_at_cycle
    uint64_t nanoseconds_left  # Of that microsecond.


cdef inline int64_t now_ns() noexcept nogil:
    cdef timespec now
    timespec_get(&now, TIME_UTC)
    return now.tv_sec * 1_000_000_000 + now.tv_nsec


cdef inline int64_t now_micros(MicrosecondClock* clock) noexcept nogil:
    """The system's clock costs more than an allocation, so it is not asked while its answer must be the same."""
    cdef uint64_t time_ns, cycle = cycle_count()
    # No cycle lasts longer than a nanosecond.
    if not HAS_CYCLE_COUNT or cycle - clock.read_at_cycle >= clock.nanoseconds_left:
        time_ns = now_ns()
        clock[0] = MicrosecondClock(time_ns // 1000, cycle, 1000 - time_ns % 1000)
    return clock.micros
