"""The Python side of driver.cc and event_loop.h."""

import ctypes
import functools
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conformance.oracle.compiler import compiled_driver

_POINTER, _INTEGER = ctypes.c_void_p, ctypes.c_int64
_INTEGERS = np.ctypeslib.ndpointer(np.int64, ndim=1, flags="C")
_ADDRESSES = np.ctypeslib.ndpointer(np.uint64, ndim=1, flags="C")


class _Options(ctypes.Structure):
    _fields_ = (
        ("memory_limit", ctypes.c_uint64),
        ("base_address", ctypes.c_uint64),
        ("gap", ctypes.c_uint64),
        ("allow_growth", ctypes.c_bool),
    )


@functools.cache
def _driver() -> ctypes.CDLL:
    driver = ctypes.CDLL(str(compiled_driver()))
    arguments: list[Any]
    for function, result, *arguments in (
        (driver.oracle_new, _POINTER, ctypes.POINTER(_Options)),
        (driver.oracle_delete, None, _POINTER),
        (driver.oracle_dump, _POINTER, _POINTER, ctypes.POINTER(_INTEGER)),
        (driver.tracker_new, _POINTER, _POINTER),
        (driver.tracker_unref, None, _POINTER),
        (driver.tracker_figures, None, _POINTER, _INTEGERS),
    ):
        function.restype, function.argtypes = result, arguments
    return driver


class NativeAllocator:
    """An allocator in a library that includes event_loop.h. Its calls release the GIL."""

    def __init__(self, library: ctypes.CDLL, handle: int | None = None) -> None:
        library.native_deallocate.argtypes = [_POINTER, _POINTER]
        library.native_replay.argtypes = [_POINTER, _INTEGER, _INTEGERS, _INTEGERS, _ADDRESSES]
        library.native_replay.restype = _INTEGER
        self._library = library
        self._handle = handle

    def deallocate_raw(self, address: int) -> None:
        self._library.native_deallocate(self._handle, address)

    def replay(self, size: NDArray[np.int64], origin: NDArray[np.int64]) -> NDArray[np.uint64]:
        """Runs a trace's columns in one C++ loop. Gives each event's address, 0 for a free."""
        if len(size) != len(origin):
            raise ValueError(f"{len(size)} sizes but {len(origin)} origins")
        addresses = np.zeros(len(size), np.uint64)
        done = self._library.native_replay(self._handle, len(size), size, origin, addresses)
        if done < len(size):
            raise MemoryError(f"{type(self).__name__} refused {size[done]} bytes at event {done}")
        return addresses


class TensorFlowAllocator(NativeAllocator):
    """TensorFlow's allocator, with retries off, over regions that are addresses only.

    The first region starts at `base_address`. Each later one starts `gap` after the end of the one before,
    rounded up to a multiple of `gap`. Misuse is not checked: TensorFlow aborts on a double free.
    """

    def __init__(self, *, memory_limit: int, allow_growth: bool, base_address: int, gap: int) -> None:
        driver = _driver()
        super().__init__(driver, driver.oracle_new(_Options(memory_limit, base_address, gap, allow_growth)))
        weakref.finalize(self, driver.oracle_delete, self._handle)

    def dump(self) -> memoryview:
        """Gives the serialized `MemoryDump` without a copy. The next dump of any allocator ends the view."""
        length = _INTEGER()
        start = self._library.oracle_dump(self._handle, length)
        return memoryview((ctypes.c_char * length.value).from_address(start))


class TensorFlowTracker(NativeAllocator):
    """TensorFlow's `TrackingAllocator`."""

    def __init__(self, allocator: TensorFlowAllocator) -> None:
        super().__init__(_driver(), _driver().tracker_new(allocator._handle))
        self._allocator = allocator
        weakref.finalize(self, self._library.tracker_unref, self._handle)

    def figures(self) -> tuple[int, ...]:
        """Gives the total, peak and live bytes, and the number of records."""
        figures = np.zeros(4, np.int64)
        self._library.tracker_figures(self._handle, figures)
        return tuple(figures.tolist())
