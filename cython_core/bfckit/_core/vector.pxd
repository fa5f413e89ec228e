"""A growable C array. All zeros is an empty one."""

from libc.stdlib cimport free, realloc


cdef struct Vector:
    void* items
    size_t length
    size_t capacity


cdef inline bint reserve_items(Vector* vector, size_t count, size_t item_size) noexcept nogil:
    """Make room for `count` items in all. Return false, with nothing changed, if the host has none."""
    if count <= vector.capacity:
        return True
    cdef size_t capacity = max(count, 2 * vector.capacity)
    cdef void* items = realloc(vector.items, capacity * item_size)
    if items == NULL:
        return False
    vector.items = items
    vector.capacity = capacity
    return True


cdef inline void clear_vector(Vector* vector) noexcept nogil:
    free(vector.items)
    vector[0] = Vector(NULL, 0, 0)
