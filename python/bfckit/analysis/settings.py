"""The options of a BFC allocator that decide where a request goes."""

from dataclasses import dataclass

from bfckit._core.sub_allocator import SubAllocator
from bfckit.allocators.bfc import BFCAllocator
from bfckit.model.trace import Trace
from bfckit.sizes import MAX_SIZE


def is_on_gpu(trace: Trace) -> bool:
    return (trace.allocator_name or "").startswith("GPU_")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`None` is a setting that is not known, or not given."""

    limit_bytes: int | None = None
    allow_growth: bool | None = None
    garbage_collection: bool | None = None
    fragmentation_fraction: float | None = None
    enable_spatial_partitioning: bool | None = None

    @classmethod
    def of(cls, allocator: BFCAllocator) -> "Settings":
        return cls(
            limit_bytes=allocator.memory_limit,
            allow_growth=allocator.allow_growth,
            garbage_collection=allocator.garbage_collection,
            fragmentation_fraction=allocator.fragmentation_fraction,
            enable_spatial_partitioning=allocator.enable_spatial_partitioning or None,
        )

    @classmethod
    def usual_for(cls, trace: Trace) -> "Settings":
        """Return what to assume where neither the trace nor the user says.

        TensorFlow and JAX take a GPU's pool whole. They differ on garbage collection, and off is the
        safe guess: whatever fits without it fits with it.
        """
        return cls(
            limit_bytes=MAX_SIZE,
            allow_growth=not is_on_gpu(trace),
            garbage_collection=False,
            fragmentation_fraction=0.0,
        )

    def over(self, fallback: "Settings") -> "Settings":
        """Return these settings with their gaps filled from `fallback`."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        return Settings(**vars(fallback) | given)

    def new_allocator(self, name: str | None, sub_allocator: SubAllocator) -> BFCAllocator:
        assert self.limit_bytes is not None, "fill the gaps first"
        return BFCAllocator(
            memory_limit=self.limit_bytes,
            name=name or "replay",
            sub_allocator=sub_allocator,
            allow_growth=bool(self.allow_growth),
            garbage_collection=bool(self.garbage_collection),
            fragmentation_fraction=self.fragmentation_fraction or 0.0,
            enable_spatial_partitioning=bool(self.enable_spatial_partitioning),
        )
