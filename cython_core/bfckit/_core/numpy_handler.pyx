"""NumPy's four memory functions (NEP 49) on an allocator. NumPy calls them with and without the GIL."""

from cpython.exc cimport PyErr_Clear, PyErr_ExceptionMatches, PyErr_SetInterrupt, PyErr_WriteUnraisable
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport SIZE_MAX, uint8_t, uint64_t
from libc.string cimport memcpy, memset, strcpy

from bfckit._core.errors import ClosedError

from bfckit._core.allocator cimport DEFAULT_ALIGNMENT, Allocation, Allocator
from bfckit._core.arguments cimport max_size
from bfckit._core.attributes cimport Attributes
from bfckit._core.hot_path cimport release_owned, take_hole
from bfckit._core.intrinsics cimport unlikely
from bfckit._core.pool_owner cimport PoolOwner


cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void* ctx, size_t size) noexcept nogil
        void* (*calloc)(void* ctx, size_t count, size_t item_size) noexcept nogil
        void* (*realloc)(void* ctx, void* start, size_t size) noexcept nogil
        void (*free)(void* ctx, void* start, size_t size) noexcept nogil

    ctypedef struct PyDataMem_Handler:
        char name[127]
        uint8_t version
        PyDataMemAllocator allocator

    int _import_array() except -1
    object PyDataMem_SetHandler(PyObject* handler)


cdef extern from "Python.h":
    PyObject* PyExc_KeyboardInterrupt

_import_array()

cdef const char* CAPSULE_NAME = "mem_handler"

cdef enum:
    # A block that grows in small steps gets an eighth to spare, so that its copies take linear time in all.
    SPARE_DIVISOR = 8
    # The bound lets the compiler shorten the search, and larger arrays would not gain.
    MOST_SMALL_BYTES = 4096

ctypedef uint64_t (*QuietRequest)(void*, size_t, const Attributes*, bint) noexcept nogil


def new_handler(Allocator allocator not None):
    """Return a capsule that keeps `allocator` alive. Each array keeps its capsule alive in turn."""
    allocator.check_host_memory()
    cdef PyDataMem_Handler* handler = <PyDataMem_Handler*>PyMem_Malloc(sizeof(PyDataMem_Handler))
    if handler == NULL:
        raise MemoryError
    strcpy(handler.name, "bfckit")
    handler.version = 1
    handler.allocator = PyDataMemAllocator(<void*>allocator, array_malloc, array_calloc, array_realloc, array_free)
    if isinstance(allocator, PoolOwner):
        handler.allocator = PyDataMemAllocator(<void*>allocator, pool_malloc, pool_calloc, array_realloc, pool_free)
    try:
        capsule = PyCapsule_New(handler, CAPSULE_NAME, drop_handler)
    except MemoryError:
        PyMem_Free(handler)
        raise
    Py_INCREF(allocator)
    return capsule


def set_handler(handler):
    """Make a capsule, or NumPy's own for `None`, the handler of this context. Return the one before."""
    return PyDataMem_SetHandler(NULL if handler is None else <PyObject*>handler)


cdef void drop_handler(object capsule) noexcept:
    cdef PyDataMem_Handler* handler = <PyDataMem_Handler*>PyCapsule_GetPointer(capsule, CAPSULE_NAME)
    Py_DECREF(<object>handler.allocator.ctx)
    PyMem_Free(handler)


cdef uint64_t request(void* allocator, size_t size, const Attributes* attributes, bint zeroed) except 1 nogil:
    # NumPy takes a null pointer for a failure, so even no bytes need an address.
    cdef uint64_t num_bytes = min(max(<uint64_t>size, <uint64_t>1), max_size())
    return (<Allocator>allocator).try_own(DEFAULT_ALIGNMENT, num_bytes, attributes, zeroed)


cdef inline void* take(void* allocator, size_t size, const Attributes* attributes, bint zeroed) noexcept nogil:
    # The cast leaves an error set, for `report_error`, where Cython would print every kind.
    cdef uint64_t address = (<QuietRequest><void*>request)(allocator, size, attributes, zeroed)
    if unlikely(address == 1):
        report_error(allocator, attributes != NULL and attributes.failure_is_expected)
        return NULL
    return <void*><size_t>address


cdef void report_error(void* allocator, bint failure_is_expected) noexcept with gil:
    """NumPy can only raise its own `MemoryError`, so another cause has to be shown in another way."""
    if PyErr_ExceptionMatches(<object>PyExc_KeyboardInterrupt):
        PyErr_Clear()
        PyErr_SetInterrupt()
    elif failure_is_expected and PyErr_ExceptionMatches(ClosedError):
        PyErr_Clear()
    else:
        PyErr_WriteUnraisable(<object>allocator)


cdef void* array_malloc(void* allocator, size_t size) noexcept nogil:
    return take(allocator, size, NULL, False)


cdef inline size_t bytes_of(size_t count, size_t item_size) noexcept nogil:
    return SIZE_MAX if item_size > 1 and count > SIZE_MAX // item_size else count * item_size


cdef void* array_calloc(void* allocator, size_t count, size_t item_size) noexcept nogil:
    return take(allocator, bytes_of(count, item_size), NULL, True)


cdef void array_free(void* allocator, void* start, size_t size) noexcept nogil:
    (<Allocator>allocator).release(<size_t>start)


cdef void* array_realloc(void* allocator, void* start, size_t size) noexcept nogil:
    if start == NULL:
        return array_malloc(allocator, size)
    cdef Allocation held
    (<Allocator>allocator).describe(<size_t>start, &held)
    cdef size_t old_size = held.requested_size, spare = old_size // SPARE_DIVISOR
    cdef bint shrinks = size <= old_size
    if shrinks and size >= old_size - spare:
        return start

    cdef Attributes if_there_is_room = Attributes(False, False, True, NULL)
    cdef void* moved = NULL
    if size < old_size + spare:
        moved = take(allocator, size if shrinks else old_size + spare, &if_there_is_room, False)
    if moved == NULL and not shrinks:
        moved = take(allocator, size, NULL, False)
    if moved == NULL:
        return start if shrinks else NULL
    memcpy(moved, start, min(size, old_size))
    array_free(allocator, start, old_size)
    return moved


# With no tracker or recorder in between, the pool's hot path is called directly.

cdef inline void* take_small(void* pool, size_t size) noexcept nogil:
    cdef uint64_t dirty_bytes = 0
    return <void*><size_t>take_hole(<PoolOwner>pool, size, &dirty_bytes) if size - 1 < MOST_SMALL_BYTES else NULL


cdef void* pool_malloc(void* pool, size_t size) noexcept nogil:
    cdef void* start = take_small(pool, size)
    return start if start != NULL else array_malloc(pool, size)


cdef void* pool_calloc(void* pool, size_t count, size_t item_size) noexcept nogil:
    cdef size_t size = bytes_of(count, item_size)
    cdef void* start = take_small(pool, size)
    return memset(start, 0, size) if start != NULL else take(pool, size, NULL, True)


cdef void pool_free(void* pool, void* start, size_t size) noexcept nogil:
    release_owned(<PoolOwner>pool, <size_t>start)
