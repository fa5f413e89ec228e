"""The templates of a log's messages, indexed by their first bytes."""

cimport cython
from libc.stdint cimport uint64_t

from bfckit._core.log_words cimport is_break
from bfckit._core.phrase_finder cimport PhraseFinder

import re

from bfckit._core.phrase_finder import SHORTEST_PHRASE


@cython.final
cdef class Template:
    pass


@cython.final
cdef class Grammar:
    """Pairs of a kind and a template, of which the first that matches wins.

    A rare template is found anywhere, and the others only near one or at one of the `words`. Of the frequent
    ones, only the first after another message is reported.
    """

    def __cinit__(self, rare, nearby, frequent, words, chunks, bar):
        cdef Template template
        self.chunks_kind, self.bar_kind = chunks, bar
        self.groups = [[] for _ in range(GROUP_COUNT)]
        group_of_start = {}
        for templates in (rare, nearby, frequent):
            for kind, text in templates:
                template = Template()
                template.kind, template.text = kind, text.encode()
                template.is_rare, template.is_frequent = templates is rare, templates is frequent
                start = template.text[:3]
                if len(start) < 3 or b" " in start or b"%" in start:
                    raise ValueError(f"{text!r} must start with three fixed characters")
                number = group_of_start.setdefault(start, len(group_of_start))
                group = FIRST_TEMPLATE_GROUP + number % (GROUP_COUNT - FIRST_TEMPLATE_GROUP)
                self.groups[group].append(template)
                self.allow(start, group)
        for start in (b"InU", b"Fre", b"Chu"):
            self.allow(start, CHUNK_GROUP)
        for start in (b"***", b"xxx", b"___"):
            self.allow(start, BAR_GROUP)
        for value in range(256):
            if is_break(value):
                self.allowed[1][value] = self.allowed[2][value] = self.all_if_break[value] = <uint64_t>-1
        phrases = [max(re.split("%.", text), key=len).encode() for _, text in rare]
        if min(map(len, phrases)) < SHORTEST_PHRASE:
            raise ValueError(f"{min(phrases, key=len)!r} is too short to be found in a long log")
        self.finder = PhraseFinder(tuple(phrases), tuple(word.encode() for word in words))

    cdef allow(self, bytes start, int group):
        for position, value in enumerate(start):
            self.allowed[position][value] |= <uint64_t>1 << group
