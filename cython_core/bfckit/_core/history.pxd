"""What `record_history` keeps: who holds each chunk, and the bytes in use after the latest actions."""

from libc.stdint cimport uint64_t

from bfckit._core.annotation cimport Annotation, current_annotation
from bfckit._core.chunks cimport Slot
from bfckit._core.pool cimport Pool
from bfckit._core.vector cimport Vector, clear_vector, reserve_items


cdef enum:
    HISTORY_LENGTH = 4096


cdef struct Note:
    Annotation annotation
    uint64_t action_count


cdef struct History:
    uint64_t action_count  # Allocations and frees so far.
    Vector notes  # Of Note, by slot. Valid for the chunks in use.
    Vector in_use_bytes  # A ring of uint64_t, by action count.


cdef inline bint reserve_history(History* history, const Pool* pool) noexcept nogil:
    return (
        reserve_items(&history.notes, pool.store.capacity, sizeof(Note))
        and reserve_items(&history.in_use_bytes, HISTORY_LENGTH, sizeof(uint64_t))
    )


cdef inline void close_history(History* history) noexcept nogil:
    clear_vector(&history.notes)
    clear_vector(&history.in_use_bytes)


cdef inline uint64_t* in_use_after(const History* history, uint64_t action_count) noexcept nogil:
    return <uint64_t*>history.in_use_bytes.items + action_count % HISTORY_LENGTH


cdef inline Note* note_of(const History* history, Slot slot) noexcept nogil:
    return <Note*>history.notes.items + slot


cdef inline void record_action(History* history, const Pool* pool) noexcept nogil:
    history.action_count += 1
    in_use_after(history, history.action_count)[0] = pool.in_use_bytes


cdef inline void record_allocation(History* history, const Pool* pool, Slot slot) noexcept nogil:
    record_action(history, pool)
    note_of(history, slot).annotation = current_annotation()
    note_of(history, slot).action_count = history.action_count
