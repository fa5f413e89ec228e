"""The stats of an `XSpace`, and the names that a plane gives to the ids of its events and stats."""

from bfckit._core.wire cimport READ, read_varint, refuse, text_of


cdef str read_metadata(Field entry, uint64_t* key):
    """Return the name in one entry of `event_metadata` or `stat_metadata`, and set its key."""
    cdef Field field
    cdef const unsigned char* start = entry.body.at
    cdef str name = ""
    key[0] = 0
    while next_field(&entry.body, &field):
        if field.tag == tags.ENTRY_KEY:
            key[0] = field.value
        elif field.tag == tags.ENTRY_VALUE:
            name = merge_name(field.body, entry.tag == tags.PLANE_EVENT_METADATA, name)
        else:
            refuse(start)  # protobuf's runtimes disagree on whether such an entry counts
    return name


cdef str merge_name(Span span, bint of_event, str name):
    cdef Field field
    cdef Stat stat
    while next_field(&span, &field):
        if field.tag == tags.METADATA_NAME:
            name = text_of(field.body)
        elif not of_event:
            if field.tag == tags.STAT_METADATA_DESCRIPTION:
                check_text(field.body)
        elif field.tag == tags.EVENT_METADATA_DISPLAY_NAME:
            check_text(field.body)
        elif field.tag == tags.EVENT_METADATA_STAT:
            read_stat(field.body, &stat)
        elif field.tag == tags.EVENT_METADATA_CHILD_IDS:
            check_packed_varints(field.body)
    return name


cdef int check_packed_varints(Span span) except -1:
    cdef uint64_t value
    while span.at != span.end:
        if read_varint(&span, &value, 10) != READ:
            refuse(span.at)
    return 0
