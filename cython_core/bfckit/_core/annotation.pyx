# cython: binding=True
"""The name and step that a thread's allocations carry."""

from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc

from contextlib import contextmanager
from threading import Lock

from bfckit._core.arguments cimport text_option, unsigned_option


cdef extern from "pythread.h" nogil:
    ctypedef struct Py_tss_t:
        pass
    Py_tss_t* PyThread_tss_alloc()
    int PyThread_tss_create(Py_tss_t* key)
    void* PyThread_tss_get(Py_tss_t* key)
    int PyThread_tss_set(Py_tss_t* key, void* value)


# The open blocks of one thread, innermost first. Generators can leave them in any order.
cdef struct Block:
    Annotation annotation
    Block* outer


cdef Py_tss_t* innermost = PyThread_tss_alloc()
if innermost == NULL or PyThread_tss_create(innermost):
    raise MemoryError

# Each name is stored once, and chunks hold its place in the list.
op_names = []
cdef dict name_codes = {}
cdef object names_lock = Lock()


cdef Annotation current_annotation() noexcept nogil:
    cdef Block* block = <Block*>PyThread_tss_get(innermost)
    return Annotation(-1, 0) if block == NULL else block.annotation


cdef int64_t code_of(str name) except -1:
    with names_lock:
        if name not in name_codes:
            name_codes[name] = len(op_names)
            op_names.append(name)
        return name_codes[name]


cdef void close_block(Block* block) noexcept:
    cdef Block* inner = <Block*>PyThread_tss_get(innermost)
    if inner == block:
        PyThread_tss_set(innermost, block.outer)
    else:
        while inner != NULL and inner.outer != block:
            inner = inner.outer
        if inner == NULL:
            return  # Another thread opened it, and may still read it.
        inner.outer = block.outer
    PyMem_RawFree(block)


@contextmanager
def annotate(name, *, step_id=None):
    """Name the allocations that this thread makes inside the block.

    The innermost name counts. Without a `step_id`, the enclosing block's is kept.
    """
    cdef Annotation annotation = current_annotation()
    annotation.name_code = code_of(text_option("an op name", name))
    if step_id is not None:
        annotation.step_id = unsigned_option("step_id", step_id)
    cdef Block* block = <Block*>PyMem_RawMalloc(sizeof(Block))
    if block == NULL:
        raise MemoryError
    block.annotation, block.outer = annotation, <Block*>PyThread_tss_get(innermost)
    PyThread_tss_set(innermost, block)
    try:
        yield
    finally:
        close_block(block)
