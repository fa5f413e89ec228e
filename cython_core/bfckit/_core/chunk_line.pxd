"""The line that a log has for each chunk, in every dialect."""

from libc.stdint cimport uint8_t, uint64_t

from bfckit._core.log_words cimport (
    Place, is_letter, is_too_large, nowhere, skip_breaks, take_address, take_last_number, take_number, take_words,
)


cdef struct ChunkRow:
    uint64_t address
    uint64_t size
    uint8_t in_use
    uint8_t ends_region


cdef inline Place take_chunk_start(Place at, ChunkRow* row) noexcept:
    """Read up to the end of the size."""
    cdef Place after
    cdef uint64_t next_chunk = 0
    row.in_use = at[0] != b"F"
    at = take_words(at, "InUse at " if at[0] == b"I" else "Chunk at " if row.in_use else "Free at ")
    at = take_address(at, &row.address) if at else nowhere()
    if not at:
        return NULL
    after = take_words(at, " next ")
    at = take_number(after, &next_chunk) if after else at
    row.ends_region = is_too_large(next_chunk)
    at = take_words(at, " of size ") if at else nowhere()
    after = take_number(at, &row.size) if at else nowhere()
    if after and not (take_words(after, " next") or take_words(after, " tag") or take_words(after, " by op")):
        after = take_last_number(at, &row.size)
    return after if after and row.size and not is_too_large(row.size) else nowhere()


cdef inline Place take_chunk_end(Place at, ChunkRow* row) noexcept:
    """Read the tag and the link that may follow. The last chunk of a region links to 2**64 - 1."""
    cdef uint64_t next_chunk
    cdef Place after = take_words(at, " next ")
    cdef Place tag = nowhere() if after else take_words(at, " tag ")
    while tag and not after and tag < at + 64 and (is_letter(tag[0]) or tag[0] == b"_"):
        tag = skip_breaks(tag + 1)
        after = take_words(tag, " next ")
    after = take_last_number(after, &next_chunk) if after else nowhere()
    if not after:
        return at
    row.ends_region = is_too_large(next_chunk)
    return after
