cimport cython
from libc.stdint cimport uint64_t

from bfckit._core.log_words cimport Place

cdef enum:
    FILTER_BITS = 18
    FILTER_WORDS = 1 << (FILTER_BITS - 6)
    SLOT_COUNT = 8192


cdef struct Piece:
    Place start
    Place phrase
    Place phrase_end


@cython.final
cdef class PhraseFinder:
    cdef tuple phrases, words
    cdef uint64_t filter[FILTER_WORDS]
    cdef Piece pieces[SLOT_COUNT]

    cdef Place find(self, Place at, Place stop) noexcept
    cdef Place find_phrase(self, Place at, Place stop) noexcept
    cdef bint is_in_phrase(self, Place at, size_t hashed) noexcept
