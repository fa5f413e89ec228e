cimport cython
from libc.stdint cimport uint64_t

from bfckit._core.log_words cimport Place
from bfckit._core.phrase_finder cimport PhraseFinder

cdef enum:
    CHUNK_GROUP = 0
    BAR_GROUP = 1
    FIRST_TEMPLATE_GROUP = 2
    GROUP_COUNT = 64


@cython.final
cdef class Template:
    cdef object kind
    cdef bytes text
    cdef bint is_rare, is_frequent


@cython.final
cdef class Grammar:
    cdef PhraseFinder finder
    cdef list groups
    cdef object chunks_kind, bar_kind
    # For each of a message's first three bytes, the groups that allow each value.
    cdef uint64_t allowed[3][256]
    cdef uint64_t all_if_break[256]

    cdef allow(self, bytes start, int group)


cdef inline uint64_t groups_at(Grammar grammar, Place at) noexcept:
    cdef uint64_t groups = grammar.allowed[0][at[0]] & grammar.allowed[1][at[1]]
    return groups & (grammar.allowed[2][at[2]] | grammar.all_if_break[at[1]])
