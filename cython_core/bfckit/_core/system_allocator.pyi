from bfckit._core.allocator import Allocator

class SystemAllocator(Allocator):
    def __init__(self, name: str = "system") -> None: ...
