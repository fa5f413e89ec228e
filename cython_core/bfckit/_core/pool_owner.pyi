from bfckit._core.pool_state import PoolState
from bfckit._core.sub_allocator import SubAllocator

class PoolOwner(PoolState):
    @property
    def sub_allocator(self) -> SubAllocator: ...
    def release_free_regions(self) -> int: ...
