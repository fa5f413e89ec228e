from libc.math cimport NAN
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from bfckit._core cimport profile_format as tags
from bfckit._core.wire cimport Field, Span, check_text, next_field, take_number


cdef struct Stat:
    uint64_t metadata_id
    Field value  # its tag is 0 if there is none


cdef str read_metadata(Field entry, uint64_t* key)


cdef inline int read_stat(Span span, Stat* stat) except -1:
    cdef Field field
    stat.metadata_id = 0
    stat.value = Field(0, 0, Span(NULL, NULL))
    take_number(&span, tags.STAT_METADATA_ID, &stat.metadata_id)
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


cdef inline double double_of(uint64_t bits) noexcept:
    cdef double value
    memcpy(&value, &bits, sizeof(value))
    return value


cdef inline double real_of(Field value) noexcept:
    if value.tag == tags.STAT_INT64:
        return <int64_t>value.value
    if value.tag == tags.STAT_UINT64:
        return value.value
    return double_of(value.value) if value.tag == tags.STAT_DOUBLE else NAN


cdef inline bint read_whole(Field value, uint64_t* number) noexcept:
    cdef double real
    if value.tag in (tags.STAT_INT64, tags.STAT_UINT64):
        number[0] = value.value
        return True
    real = real_of(value)
    if -9e18 < real < 9e18 and <int64_t>real == real:
        number[0] = <int64_t>real
        return True
    number[0] = 0
    return False
