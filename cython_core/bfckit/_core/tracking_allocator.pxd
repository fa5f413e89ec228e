from bfckit._core.adaptor cimport Adaptor


cdef class TrackingAllocator(Adaptor):
    pass
