from bfckit._core.log_words cimport Place

cdef enum:
    LONGEST_FIELD = 1024
    LOOK_BEHIND = 256


cdef Place match_template(Place start, const char* template, list values) except? NULL
