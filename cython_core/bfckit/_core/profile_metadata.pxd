from libc.stdint cimport uint64_t

from bfckit._core cimport profile_format as tags
from bfckit._core.wire cimport Field, Span, check_text, next_field


cdef struct Stat:
    uint64_t metadata_id
    Field value  # its tag is 0 if there is none


cdef str read_metadata(Field entry, uint64_t* key)


cdef inline int read_stat(Span span, Stat* stat) except -1:
    cdef Field field
    stat.metadata_id = 0
    stat.value.tag = 0
    while next_field(&span, &field):
        if field.tag == tags.STAT_METADATA_ID:
            stat.metadata_id = field.value
        elif field.tag in (tags.STAT_INT64, tags.STAT_REF, tags.STAT_DOUBLE, tags.STAT_UINT64):
            stat.value.tag = field.tag
            stat.value.value = field.value
        elif field.tag in (tags.STAT_STRING, tags.STAT_BYTES):
            if field.tag == tags.STAT_STRING:
                check_text(field.body)
            stat.value.tag = field.tag
            stat.value.body = field.body
    return 0
