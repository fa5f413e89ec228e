from bfckit._core.adaptor cimport Adaptor


cdef class RecordingAllocator(Adaptor):
    pass
