cdef class Gate:
    cdef long taken
    cdef long owner

    cdef bint enter(self) except -1 nogil
    cdef void leave(self) noexcept nogil
    cdef bint is_held_here(self) noexcept nogil
