"""Joins what several files say about one failure. A log has the request; a dump, each chunk's padding."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from bfckit.model.failure import Failure, Missing, Outcome, Place, figures_of

if TYPE_CHECKING:
    from bfckit.model.heap import Heap

_ROUNDING = 0.006
"""The most by which a human size of a mebibyte or more is off."""
_GIVEN_BY_DUMP = (Missing.CHUNK_LIST, Missing.PART_OF_CHUNK_LIST, Missing.OWN_REPORT, Missing.REQUESTED_SIZES)


class Dumps:
    """TensorFlow writes a dump at every try, so one failure leaves several files with the same heap."""

    def __init__(self) -> None:
        self._distinct: dict[object, tuple[Heap, dict[Place, None]]] = {}

    def add(self, heap: "Heap", source: str | None) -> None:
        requested = None if heap.requested_size is None else heap.requested_size.tobytes()
        _, places = self._distinct.setdefault((heap.allocator_name, _layout(heap), requested), (heap, {}))
        places[Place(source)] = None

    def join(self, failures: list[Failure]) -> list[Failure]:
        """Return the failures with their dumps, and then a failure for each dump that belongs to none."""
        if not self._distinct:
            return failures
        dumps = [(heap, list(places)) for heap, places in self._distinct.values()]
        by_layout: dict[object, list[int]] = {}
        for index, (heap, _) in enumerate(dumps):
            by_layout.setdefault(_layout(heap), []).append(index)
        by_pool = {_pool(heap): (heap, places) for heap, places in dumps}
        joined, left = list(failures), set(range(len(dumps)))
        for rank, failure in enumerate(failures):
            if failure.heap is not None:
                same = by_layout.get(_layout(failure.heap), ())
                found = [i for i in same if _is_named(failure, dumps[i][0])]
            elif _has_figures(failure) or len(failures) == 1:
                found = [i for i, (heap, _) in enumerate(dumps) if _describes(failure, heap)]
                found = found if len(found) == 1 else []
            else:
                found = []
            if found:
                joined[rank] = _with_dump(failure, *dumps[found[-1]])
                left.difference_update(found)
            elif failure.heap is not None and (near := by_pool.get(_pool(failure.heap))):
                joined[rank] = _with_earlier_dump(failure, failure.heap, *near)
        # Other dumps of the same pool are of earlier tries, or of repeats.
        pools = {_pool(failure.heap) for failure in joined if failure.heap is not None}
        alone = [dumps[index] for index in sorted(left) if _pool(dumps[index][0]) not in pools]
        return joined + [_of_dump(heap, places) for heap, places in alone]


def join_errors(failures: Iterable[Failure]) -> list[Failure]:
    """An exception may be in one file, such as a notebook, and the allocator's report in another."""
    joined = list(failures)
    reported = {f.requested_bytes: rank for rank, f in enumerate(joined) if f.era and not f.is_soft}
    dropped = set()
    for rank, error in enumerate(joined):
        target = reported.get(error.requested_bytes) if error.requested_bytes else None
        if target is None or error.era or _has_figures(error) or error.outcome is not Outcome.FATAL:
            continue
        failure = joined[target]
        if failure.places[0].source != error.places[0].source and error.allocator_name in (
            None,
            failure.allocator_name,
        ):
            dropped.add(rank)
            joined[target] = replace(
                failure,
                outcome_evidence=min(
                    error.outcome_evidence, failure.outcome_evidence, key=lambda each: each.value
                ),
                outcome_quote=failure.outcome_quote if failure.outcome is Outcome.FATAL else None,
                shape=failure.shape or error.shape,
                data_type=failure.data_type or error.data_type,
                executable=failure.executable or error.executable,
                framework=error.framework or failure.framework,
                missing=tuple(part for part in failure.missing if part is not Missing.ENDING),
                places=failure.places + error.places,
            )
    return [failure for rank, failure in enumerate(joined) if rank not in dropped]


def _layout(heap: "Heap") -> object:
    return heap.address.tobytes(), heap.size.tobytes(), heap.in_use.tobytes()


def _pool(heap: "Heap") -> object:
    return heap.allocator_name, heap.address[:1].tobytes()


def _has_figures(failure: Failure) -> bool:
    return failure.in_use_bytes is not None or failure.bar is not None


def _is_named(failure: Failure, heap: "Heap") -> bool:
    return failure.allocator_name in (None, heap.allocator_name) or heap.allocator_name is None


def _describes(failure: Failure, heap: "Heap") -> bool:
    from bfckit.model.occupancy_bar import occupancy_bar

    if not _is_named(failure, heap) or (failure.requested_bytes or 1 << 64) <= heap.largest_free_bytes:
        return False
    for name in ("in_use_bytes", "pool_bytes", "chunk_count", "allocation_count"):
        ours, theirs = getattr(failure, name), getattr(heap, name)
        slack = _ROUNDING if name in failure.approximate else 0
        if ours is not None and theirs is not None and abs(ours - theirs) > slack * ours:
            return False
    return failure.bar is None or failure.in_use_bytes is not None or failure.bar == occupancy_bar(heap)


def _with_dump(failure: Failure, dump: "Heap", places: list[Place]) -> Failure:
    regions = None if failure.heap is None else failure.heap.regions
    figures = figures_of(replace(dump, limit_bytes=failure.limit_bytes, regions=regions))
    return replace(
        failure,
        **figures,
        in_use_sizes=None,
        approximate=failure.approximate - (figures.keys() - {"limit_bytes"}),
        missing=tuple(part for part in failure.missing if part not in _GIVEN_BY_DUMP),
        places=(*failure.places, *places),
    )


def _with_earlier_dump(failure: Failure, heap: "Heap", dump: "Heap", places: list[Place]) -> Failure:
    """Other threads go on allocating between two tries, so a dump may differ in a few small chunks."""
    import numpy as np

    if dump.requested_size is None:
        return failure
    rows = np.searchsorted(dump.address, heap.address).clip(max=dump.chunk_count - 1)
    is_same = (dump.address[rows] == heap.address) & (dump.size[rows] == heap.size) & dump.in_use[rows]
    if int(heap.size[heap.in_use & ~is_same].sum()) * 1000 > heap.in_use_bytes:
        return failure
    heap = replace(heap, requested_size=np.where(is_same, dump.requested_size[rows], heap.size) * heap.in_use)
    joined = _with_dump(failure, heap, places)
    return replace(joined, approximate=failure.approximate | {"padding_bytes"})


def _of_dump(heap: "Heap", places: list[Place]) -> Failure:
    return Failure.of_heap(
        heap, places=tuple(places), missing=(Missing.REQUEST, Missing.LIMIT, Missing.ENDING)
    )
