"""The fields of a failure that one report of a pool proves, each from the sharpest part that has it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bfckit.model.failure import SizeCount
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.pool_report import PoolReport
from bfckit.readers.logs.sizes import Size, agree, may_be_within

if TYPE_CHECKING:
    from bfckit.model.heap import Heap

_ROUNDING = 0.005
"""The share by which a log's own sizes may be off, and so may the middle of several readings."""


@dataclass
class Figures:
    sizes: dict[str, Size] = field(default_factory=dict)
    others: dict[str, Any] = field(default_factory=dict)
    heap: "Heap | None" = None
    lists_chunks: bool = False
    era: str | None = None
    is_cut_off: bool = False
    """The lines after a cut were another report's."""
    is_shared: bool = False
    """Reports were mixed, and these are only the figures that hold whichever is this one."""


def figures_in(report: PoolReport) -> Figures:
    is_cut_off = report.drop_foreign_tail()
    heap = None
    if Part.CHUNKS in report.parts:
        from bfckit.readers.logs.chunk_list import whole_heap

        heap = whole_heap(report)
    sizes, others = _from_totals(report) if heap is None else ({}, {})
    if heap is not None:
        exact = {name: getattr(heap, name) for name in ("pool_bytes", "in_use_bytes", "largest_free_bytes")}
        sizes = {name: (size, 0) for name, size in exact.items()}
    sizes |= {
        "limit_bytes": _limit(report, sizes.get("pool_bytes")),
        "padding_bytes": report.padding(),
        "peak_bytes": _at_least(report.first(Part.PEAK), sizes.get("in_use_bytes")),
        "largest_allocation_bytes": report.first(Part.LARGEST_ALLOCATION),
    }
    others |= {
        "allocation_count": report.first(Part.ALLOCATION_COUNT),
        "allow_growth": {"en": True, "dis": False}.get(report.first(Part.GROWTH)),
        "bar": report.first(Part.BAR),
    }
    return Figures(
        sizes={name: size for name, size in sizes.items() if size is not None},
        others={name: value for name, value in others.items() if value is not None},
        heap=heap,
        lists_chunks=Part.CHUNKS in report.parts,
        era=_era(report),
        is_cut_off=is_cut_off,
    )


def shared_figures(readings: list[Figures]) -> Figures:
    """Return what holds whichever reading is right."""
    if not readings:
        return Figures(is_shared=True)
    first = readings[0]
    sizes = {name: _span([each.sizes.get(name) for each in readings]) for name in first.sizes}
    heaps = {id(each.heap): each.heap for each in readings}.values()
    is_alike = len({heap and _layout(heap) for heap in heaps}) == 1
    others = [each.others | ({} if is_alike else _counts(each.heap)) for each in readings]
    return Figures(
        sizes={name: size for name, size in sizes.items() if size},
        others={
            name: value for name, value in others[0].items() if all(o.get(name) == value for o in others)
        },
        heap=first.heap if is_alike else None,
        era=first.era,
        is_shared=not is_alike or None in sizes.values(),
    )


def _span(sizes: list[Size | None]) -> Size | None:
    known = [size for size in sizes if size]
    low, high = min(known)[0], max(known)[0]
    if len(known) < len(sizes) or high - low > 2 * _ROUNDING * low:
        return None
    return (low + high) // 2, max(slack for _, slack in known) + (high - low + 1) // 2


def _layout(heap: "Heap") -> object:
    return heap.size.tobytes(), heap.in_use.tobytes(), heap.regions and heap.regions.size.tobytes()


def _counts(heap: "Heap | None") -> dict[str, Any]:
    if heap is None:
        return {}
    counts = sorted(Counter(heap.size[heap.in_use].tolist()).items())
    return {
        "chunk_count": heap.chunk_count,
        "region_sizes": heap.regions and tuple(heap.regions.size.tolist()),
        "in_use_sizes": tuple(SizeCount(*each) for each in counts),
    }


def _from_totals(report: PoolReport) -> tuple[dict[str, Size | None], dict[str, Any]]:
    counts, pool = report.size_counts(), report.pool()
    regions = tuple(size for (size,) in report.all(Part.REGION))
    if pool is None or pool[1] >= min(regions, default=0) or not agree(pool, (sum(regions), 0)):
        regions = ()
    hole = report.first(Part.LARGEST_HOLE)
    in_use = (sum(each.size * each.count for each in counts), 0) if counts else report.in_use()
    sizes = {
        "in_use_bytes": in_use or report.in_use_by_bins(),
        "pool_bytes": (sum(regions), 0) if regions else pool or report.pool_by_bins(),
        # Before 2.22 this stat is 0 whatever is free.
        "largest_free_bytes": hole if hole and (hole[0] or Part.POOL_SUMMARY in report.parts) else None,
    }
    chunk_count = report.chunk_count_by_bins()
    return sizes, {"in_use_sizes": counts, "region_sizes": regions or None, "chunk_count": chunk_count}


def _limit(report: PoolReport, pool: Size | None) -> Size | None:
    limit, line = report.limit(), report.pool_line()
    if limit and line and pool and not pool[1] and line[2][1] < limit[1]:
        derived = pool[0] + line[2][0], line[2][1]
        # A limit is often a round number, which its rounded form then gives exactly.
        return (limit[0], derived[1]) if agree(derived, (limit[0], 0)) else derived
    return _at_least(limit, pool)


def _at_least(size: Size | None, floor: Size | None) -> Size | None:
    """Rounding may take a size below an exact one that it cannot be below. Damage may take it further."""
    if size is None or floor is None:
        return size
    return (max(size[0], floor[0] - floor[1]), size[1]) if may_be_within(floor, size) else None


def _era(report: PoolReport) -> str | None:
    if Part.POOL_SUMMARY in report.parts:
        return "2.22"
    if any(size and size[1] for size in (report.first(Part.POOL, 1), report.first(Part.LIMIT))):
        return "2.21" if Part.POOL in report.parts else "2.21-2.22"
    return None
