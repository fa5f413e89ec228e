"""TensorFlow's BFC allocator, its messages, and the tools that explain a memory failure."""

from importlib import import_module as _import_module

# Each name is imported on first use, so that a program pays only for what it needs.
_NAMES_BY_MODULE = {
    "_core.allocator": ["Allocator"],
    "_core.annotation": ["annotate"],
    "_core.attributes": ["AllocationAttributes", "AllocationEnd"],
    "_core.buffer": ["Buffer"],
    "_core.host_memory": ["HostMemory"],
    "_core.stats": ["AllocatorStats"],
    "_core.sub_allocator": ["SubAllocator"],
    "_core.virtual_memory": ["VirtualMemory"],
    "allocators.bfc": ["BFCAllocator"],
    "allocators.numpy_blocks": ["numpy_allocator"],
    "allocators.recording": ["RecordingAllocator"],
    "allocators.system": ["SystemAllocator"],
    "allocators.tracking": ["TrackingAllocator"],
    "commands.convert": ["convert"],
    "commands.diff": ["diff"],
    "commands.explain": ["explain"],
    "commands.fit": ["fit"],
    "commands.replay": ["replay"],
    "model.heap": ["Heap"],
    "model.trace": ["Trace"],
    "readers": ["read_heap", "read_trace", "read_traces"],
}
_MODULE_BY_NAME = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
# All of their `__all__` is public.
_WHOLE_MODULES = ["errors", "_generated.memory_v1", "_generated.profile_v1", "_generated.report_v1"]


def _public_names() -> list[str]:
    whole = [name for module in _WHOLE_MODULES for name in _import_module(f"bfckit.{module}").__all__]
    return sorted([*_MODULE_BY_NAME, *whole])


def _find(name: str) -> object:
    if name == "__all__":
        return _public_names()
    if name == "__version__":
        return _import_module("importlib.metadata").version("bfckit")
    if name in _MODULE_BY_NAME:
        return getattr(_import_module(f"bfckit.{_MODULE_BY_NAME[name]}"), name)
    # Only classes remain. Python also asks here before `from bfckit import submodule`.
    if name[:1].isupper():
        for module_name in _WHOLE_MODULES:
            module = _import_module(f"bfckit.{module_name}")
            if name in module.__all__:
                return getattr(module, name)
    raise AttributeError(f"module 'bfckit' has no attribute {name!r}")


def __getattr__(name: str) -> object:
    value = globals()[name] = _find(name)
    return value


def __dir__() -> list[str]:
    return _public_names()
