"""Runs a sequence on one side, and writes down all that it answers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bfckit
from conformance.differential.device import Call, Device
from conformance.differential.sequence import Do, Sequence, Setup

SKIPPED = "skipped"
ALLOCATE, FREE, DESCRIBE, SET_FRONTIER, GET_STATS, CLEAR_STATS, LOOK = map(int, Do)


class Side(NamedTuple):
    """The three classes of one implementation."""

    pool: Callable[..., Any]
    system: Callable[[], Any]
    tracker: Callable[[Any, bool], Any]


BFCKIT = Side(bfckit.BFCAllocator, bfckit.SystemAllocator, bfckit.TrackingAllocator)


@dataclass
class Transcript:
    """One answer for each operation that ran, then one for the end; and the calls to the sub-allocator."""

    answers: list[Any] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    # The rest is not compared.
    reached: Counter[str] = field(default_factory=Counter)
    regions: dict[int, int] = field(default_factory=dict)
    last_bound: int = 0


def run(side: Side, sequence: Sequence) -> Transcript:
    transcript = Transcript()
    device = Device(sequence.setup, transcript.answers)
    transcript.calls = device.calls
    levels = _levels(side, sequence.setup, device)
    try:
        live = _operate(sequence, levels, device, transcript)
        transcript.regions = dict(device.regions)
        transcript.reached += device.reached
        if hasattr(levels[0], "rules_reached"):
            transcript.reached.update(levels[0].rules_reached())
        transcript.answers.append(_end(sequence.setup, levels, live))
    except bfckit.BfckitError as error:
        transcript.answers.append(repr(error))
    levels[0].close()
    return transcript


def _levels(side: Side, setup: Setup, device: Device) -> list[Any]:
    if setup.system:
        levels = [side.system()]
    else:
        pool = side.pool(
            setup.memory_limit,
            sub_allocator=device,
            allow_growth=setup.allow_growth,
            garbage_collection=setup.garbage_collection,
            fragmentation_fraction=setup.fragmentation_fraction,
            timing_counter=setup.timing_counter,
            enable_spatial_partitioning=setup.enable_spatial_partitioning,
        )
        levels = [pool]
    for track_sizes in setup.trackers:
        levels.append(side.tracker(levels[-1], track_sizes))
    return levels


def _operate(
    sequence: Sequence, levels: list[Any], device: Device, transcript: Transcript
) -> dict[int, tuple[Any, int]]:
    """The hot loop. Gives the allocator and address of each name that is still live."""
    setup = sequence.setup
    system = setup.system
    answer = transcript.answers.append
    live: dict[int, tuple[Any, int]] = {}
    frees = bound = failures = 0
    bounded = bfckit.AllocationAttributes(freed_by_func=lambda: bound)
    upper = bfckit.AllocationAttributes(allocation_end=bfckit.AllocationEnd.UPPER)

    for do, name, level, size, alignment, lag, upper_end in sequence.operations:
        if do == ALLOCATE:
            allocator = levels[level]
            bound = lag and max(frees + 2 - lag, 0)
            try:
                address = allocator.allocate_raw(
                    alignment, size, upper if upper_end else bounded if lag else None
                )
            except bfckit.OutOfMemoryError:
                address = 0
            # A system allocator's addresses are its own affair.
            answer(address != 0 if system else address)
            if address:
                live[name] = allocator, address
            elif size:
                failures += 1
                if device.spent:
                    break
        elif do <= DESCRIBE and name not in live:
            answer(SKIPPED)
        elif do == FREE:
            allocator, address = live.pop(name)
            answer(allocator.deallocate_raw(address))
            frees += 1
        elif do == DESCRIBE:
            answer(_describe(*live[name]))
        elif do == SET_FRONTIER:
            answer(levels[0].set_safe_frontier(max(frees + 2 - lag, 0)))
        elif do == GET_STATS:
            answer(_stats(setup, levels, level))
        elif do == CLEAR_STATS:
            answer(levels[level].clear_stats())
        else:
            answer(_look(setup, levels))
    transcript.reached["failure"] = failures
    transcript.last_bound = bound
    return live


def _describe(allocator: Any, address: int) -> dict[str, int] | None:
    if not allocator.tracks_allocation_sizes():
        return None
    return {
        "requested_size": allocator.requested_size(address),
        "allocated_size": allocator.allocated_size(address),
        "allocation_id": allocator.allocation_id(address),
    }


def _stats(setup: Setup, levels: list[Any], level: int) -> dict[str, Any]:
    stats = levels[level].get_stats()
    figures: dict[str, Any] = {} if stats is None else stats._asdict()
    if not setup.system:
        figures["timing_count"] = levels[0].timing_count
    if level:
        figures["tracker_sizes"] = levels[level].get_sizes()
    return figures


def _look(setup: Setup, levels: list[Any], hand_over: bool = False) -> dict[str, Any]:
    views: dict[str, Any] = {}
    if not setup.system:
        views["dump"] = levels[0].record_memory_map().to_bytes()
        views["occupancy"] = levels[0].render_occupancy()
    for level, tracker in enumerate(levels[1:], 1):
        views[f"sizes of tracker {level}"] = tracker.get_sizes()
        records = tracker.get_records_and_unref() if hand_over else tracker.get_current_records()
        views[f"records of tracker {level}"] = [record.alloc_bytes for record in records]
    return views


def _end(setup: Setup, levels: list[Any], live: dict[int, tuple[Any, int]]) -> dict[str, Any]:
    """Looks at everything, hands the trackers' records over, and frees what is still out through them."""
    views = _stats(setup, levels, 0) | _look(setup, levels, hand_over=True)
    for allocator, address in live.values():
        allocator.deallocate_raw(address)
    return views | {f"{name} when all is freed": value for name, value in _stats(setup, levels, 0).items()}
