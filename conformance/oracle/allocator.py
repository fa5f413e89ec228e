"""The Python side of driver.cc."""

import ctypes
import functools
import weakref

import numpy as np
from numpy.typing import NDArray

from conformance.oracle.compiler import compiled_driver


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
    pointer, integer = ctypes.c_void_p, ctypes.c_int64
    integers = np.ctypeslib.ndpointer(np.int64, ndim=1, flags="C")
    addresses = np.ctypeslib.ndpointer(np.uint64, ndim=1, flags="C")
    driver.oracle_new.argtypes = [ctypes.POINTER(_Options)]
    driver.oracle_new.restype = pointer
    driver.oracle_delete.argtypes = [pointer]
    driver.oracle_deallocate.argtypes = [pointer, pointer]
    driver.oracle_replay.argtypes = [pointer, integer, integers, integers, addresses]
    driver.oracle_replay.restype = integer
    return driver


class TensorFlowAllocator:
    """TensorFlow's allocator, with retries off, over regions that are addresses only.

    The first region starts at `base_address`. Each later one starts `gap` after the end of the one before,
    rounded up to a multiple of `gap`. Misuse is not checked: TensorFlow aborts on a double free.
    """

    def __init__(self, *, memory_limit: int, allow_growth: bool, base_address: int, gap: int) -> None:
        self._driver = _driver()
        self._handle = self._driver.oracle_new(_Options(memory_limit, base_address, gap, allow_growth))
        weakref.finalize(self, self._driver.oracle_delete, self._handle)

    def deallocate_raw(self, address: int) -> None:
        self._driver.oracle_deallocate(self._handle, address)

    def replay(self, size: NDArray[np.int64], origin: NDArray[np.int64]) -> NDArray[np.uint64]:
        """Runs a trace's columns in one C++ loop. Gives each event's address, 0 for a free."""
        if len(size) != len(origin):
            raise ValueError(f"{len(size)} sizes but {len(origin)} origins")
        addresses = np.zeros(len(size), np.uint64)
        done = self._driver.oracle_replay(self._handle, len(size), size, origin, addresses)
        if done < len(size):
            raise MemoryError(f"TensorFlow's allocator refused {size[done]} bytes at event {done}")
        return addresses
