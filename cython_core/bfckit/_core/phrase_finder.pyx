"""Finds any of many phrases with one table look-up for every eight bytes of text."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy

from bfckit._core.log_words cimport Place, byte_before, is_break

cdef enum:
    STEP = 8
    STRETCH = 512

# Wherever so long a phrase lies, it covers one whole step. One twice as long does even when wrapped.
SHORTEST_PHRASE = 2 * STEP - 1


cdef inline size_t hash_at(Place at) noexcept:
    cdef uint64_t word
    memcpy(&word, at, STEP)
    return (word * 0x9E3779B97F4A7C15ULL) >> (64 - FILTER_BITS)


cdef inline bint surrounds(Piece piece, Place at) noexcept:
    """Whether the text around `at` is the piece's phrase, on each side up to its end or a break."""
    cdef Place expected = piece.start + STEP, found = at + STEP
    while expected < piece.phrase_end and expected[0] == found[0]:
        expected, found = expected + 1, found + 1
    if expected < piece.phrase_end and not is_break(found[0]):
        return False
    expected, found = piece.start, at
    while expected > piece.phrase and byte_before(expected) == byte_before(found):
        expected, found = expected - 1, found - 1
    return expected == piece.phrase or is_break(byte_before(found))


cdef inline bint has_pair(Place at, Py_ssize_t count, uint8_t first, Py_ssize_t gap, uint8_t last) noexcept:
    """With no branch in the loop, the compiler can use its widest instructions."""
    cdef uint8_t found = 0
    cdef Py_ssize_t index
    for index in range(count):
        found |= (at[index] == first) & (at[index + gap] == last)
    return found


cdef Place find_word(bytes word, Place at, Place stop) noexcept:
    cdef Place letters = <Place><const char*>word
    cdef Py_ssize_t index, count, gap = len(word) - 1
    while at < stop:
        at = <Place>memchr(at, letters[0], stop - at)
        if not at:
            break
        # Where the first letter comes once, it may come often.
        count = min(stop - at, STRETCH)
        if has_pair(at, count, letters[0], gap, letters[gap]):
            for index in range(count):
                if at[index] == letters[0] and memcmp(at + index, letters, gap + 1) == 0:
                    return at + index
        at += count
    return NULL


@cython.final
cdef class PhraseFinder:
    """Knows every eight-byte piece of its phrases. The text must have zero bytes on both sides.

    Words are too short for that. Each costs a pass of its own over the text.
    """

    def __cinit__(self, tuple phrases, tuple words):
        cdef bytes phrase
        cdef Place start
        cdef size_t hashed, slot
        cdef Py_ssize_t offset
        if 2 * sum(map(len, phrases)) > SLOT_COUNT:
            raise ValueError("the phrases are too many for the table")
        self.phrases, self.words = phrases, words
        for phrase in phrases:
            start = <Place><const char*>phrase
            for offset in range(len(phrase) - STEP + 1):
                hashed = hash_at(start + offset)
                self.filter[hashed // 64] |= <uint64_t>1 << hashed % 64
                slot = hashed % SLOT_COUNT
                while self.pieces[slot].start:
                    slot = (slot + 1) % SLOT_COUNT
                self.pieces[slot] = Piece(start + offset, start, start + len(phrase))

    cdef Place find(self, Place at, Place stop) noexcept:
        """Return a place inside the first phrase or word, or NULL."""
        cdef Place found, first = self.find_phrase(at, stop)
        for word in self.words:
            found = find_word(<bytes>word, at, first if first else stop)
            if found:
                first = found
        return first

    cdef Place find_phrase(self, Place at, Place stop) noexcept:
        cdef size_t hashed
        while at < stop:
            hashed = hash_at(at)
            if self.filter[hashed // 64] >> hashed % 64 & 1 and self.is_in_phrase(at, hashed):
                return at
            at += STEP
        return NULL

    cdef bint is_in_phrase(self, Place at, size_t hashed) noexcept:
        cdef size_t slot = hashed % SLOT_COUNT
        while self.pieces[slot].start:
            if memcmp(self.pieces[slot].start, at, STEP) == 0 and surrounds(self.pieces[slot], at):
                return True
            slot = (slot + 1) % SLOT_COUNT
        return False
