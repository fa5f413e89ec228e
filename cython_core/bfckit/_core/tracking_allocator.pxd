from bfckit._core.adaptor cimport Adaptor
from bfckit._core.clock cimport MicrosecondClock


cdef class TrackingAllocator(Adaptor):
    cdef MicrosecondClock clock
