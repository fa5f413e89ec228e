from libc.stdint cimport int64_t, uint64_t


cdef struct Annotation:
    int64_t name_code  # A place in `op_names`, or -1.
    uint64_t step_id


cdef Annotation current_annotation() noexcept nogil
