"""Makes a sequence from a seed. The corpus's digests depend on every draw here."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from conformance.differential.device import LAYOUTS
from conformance.differential.sequence import Do, Fields, Operation, Sequence, Setup

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
LARGEST_REQUEST = 1 << 62
# Sizes in a large pool are near multiples of this, so remainders land on the 128 MiB threshold.
LARGE_UNIT = 32 * MIB

Column = NDArray[np.int64]
Item = TypeVar("Item")


class Dice:
    """Uses only PCG64's raw words and integer arithmetic: NumPy's distributions change between releases."""

    def __init__(self, seed: int) -> None:
        self._bits = np.random.PCG64(seed)

    def column(self, bound: int | Column, count: int) -> Column:
        return np.asarray((self._bits.random_raw(count) >> np.uint64(1)).astype(np.int64) % bound)

    def choices(self, items: list[int], count: int) -> Column:
        return np.array(items, np.int64)[self.column(len(items), count)]

    def below(self, bound: int) -> int:
        return int(self._bits.random_raw()) % bound

    def one_in(self, odds: int) -> bool:
        return self.below(odds) == 0

    def pick(self, *items: Item) -> Item:
        return items[self.below(len(items))]


def generate(seed: int) -> Sequence:
    dice = Dice(seed)
    setup = _setup(dice)
    room = min(setup.memory_limit, setup.capacity or setup.memory_limit)
    # The number of live requests, and the size that would fill the room to some eighths with them.
    crowd = dice.pick(3, 4, 6) if room > 256 * MIB else dice.pick(4, 8, 20, 50, 50, 150, 400, 1500)
    typical = max(room * dice.pick(1, 2, 3, 4, 5, 6, 8, 12) // 8 // crowd, 1)
    unit = LARGE_UNIT if room > 256 * MIB else max(1 << typical.bit_length() >> 3, 256)
    if dice.one_in(3):
        threshold = dice.pick(1.5, 256, unit, 2 * unit, unit + 0.5, unit + 1, 1 + dice.below(typical), room)
        setup = setup._replace(fragmentation_fraction=min(max(threshold, 1.5) / setup.memory_limit, 1.0))

    count = crowd * 4 + dice.pick(50, 300, 1000, 4000)
    if setup.capacity or setup.largest_region or setup.timing_counter or setup.trackers:
        count = min(count, crowd * 2 + 400)  # Back-offs, queues and records are slow on both sides.
    size = _sizes(dice, setup, count, typical, unit, room)
    return Sequence(setup, _operations(dice, setup, size, crowd))


def for_release_2_21(sequence: Sequence) -> Sequence:
    """Takes out what 2.21 lacks: partitioning, alignment above 256, and an end to small back-offs."""
    setup = sequence.setup._replace(enable_spatial_partitioning=False)
    may_refuse = setup.capacity or setup.largest_region or setup.garbage_collection
    # 0.9 times 2,304 rounds up to 2,304 again, so 2.21 asks for that for ever.
    least = 2305 if may_refuse else 1
    operations = [
        (do, name, level, size and max(size, least), min(alignment, 256), lag, 0)
        for do, name, level, size, alignment, lag, _ in sequence.operations
    ]
    return Sequence(setup, operations)


def _setup(dice: Dice) -> Setup:
    trackers = dice.pick((False,), (True,), (False, False), (False, True), (True, False), (True, True))
    if dice.one_in(20):
        return Setup(MIB, trackers=trackers, system=True)

    # TensorFlow's table takes 32 MiB for each GiB of pool, so large pools are rare.
    if dice.one_in(12):
        limit = 32 * MIB * (18 + dice.below(14))
    else:
        limit = dice.pick(256, 4 * KIB, 64 * KIB, MIB, *[4 * MIB, 8 * MIB, 16 * MIB, 32 * MIB] * 3)
        limit += dice.pick(0, 0, dice.below(limit), 256 * dice.below(limit // 256))
    extra = dice.pick("", "", "collection", "collection", "timing", "timing", "partitioning")
    partitioned = extra == "partitioning"
    setup = Setup(
        memory_limit=limit,
        allow_growth=not partitioned and not dice.one_in(3),
        garbage_collection=extra == "collection" or (partitioned and dice.one_in(2)),
        timing_counter=extra == "timing",
        enable_spatial_partitioning=partitioned,
        layout=dice.pick(*LAYOUTS),
        offset=dice.pick(0, 256 * dice.below(4096)),
        joins=dice.one_in(2),
        granule=dice.pick(0, 0, 0, 256 * (1 + dice.below(64)), 3 * MIB),
        trackers=trackers if dice.one_in(6) else (),
    )
    part = max(limit * (2 + dice.below(14)) // 16, 256)
    return dice.pick(
        *[setup] * 14,
        setup._replace(capacity=part),
        setup._replace(largest_region=part),
        setup._replace(capacity=part, largest_region=max(part // 3, 256)),
        # A limit far above the device shows the back-off's single precision.
        setup._replace(capacity=part, memory_limit=limit + dice.below(96 * GIB)),
    )


def _sizes(dice: Dice, setup: Setup, count: int, typical: int, unit: int, room: int) -> Column:
    spread = 1 + dice.column(2 * typical, count)
    wide = 1 + (dice.column(8 * typical, count) >> dice.column(12, count))
    few = spread[dice.column(dice.pick(1, 2, 5), count)]
    units = unit * (1 + dice.column(8, count))
    edges = np.maximum(units + dice.choices([-256, -255, 0, 0, 0, 1, 256], count), 1)
    mixed = np.choose(dice.column(4, count), [spread, wide, few, edges])
    mixes = [units, edges, mixed] if unit == LARGE_UNIT else [spread, wide, few, units, edges, mixed, mixed]
    size: Column = dice.pick(*mixes)

    rare = [0, 1, LARGEST_REQUEST]
    if not setup.system:
        rare += [room // 4 + 1, room // 2, room * 3 // 4, room // 256 * 256, room + 1, setup.memory_limit]
    return np.where(dice.column(dice.pick(15, 100, 2000), count) == 0, dice.choices(rare, count), size)


def _operations(dice: Dice, setup: Setup, size: Column, crowd: int) -> list[Fields]:
    count = len(size)
    name = np.arange(count, dtype=np.int64)
    # Request i comes at time 4i, any look at it at 4j + 1, and its free at 4j + 2.
    lifetime = dice.column(crowd * dice.choices([1, 1, 2, 2, 2, 8], count) * 3 // 4 + 1, count)
    # At the end of a step nearly everything is freed, which empties regions.
    step = dice.pick(crowd * 2, crowd * 6, count * 10)
    step_end = (name // step + 1) * step - 1
    death = np.where(
        dice.column(crowd * 4, count) == 0, name + lifetime, np.minimum(name + lifetime, step_end)
    )

    def sometimes(odds: int, values: Column | int) -> Column:
        return np.where(dice.column(odds, count) == 0, values, 0).astype(np.int64)

    def lags() -> Column:
        return 1 + dice.column(dice.pick(3, 10, crowd, crowd * 4), count)

    levels = len(setup.trackers) + 1
    request = {"name": name, "size": size, "level": dice.column(levels, count)}
    if dice.one_in(3):
        request["alignment"] = np.int64(1) << dice.column(dice.pick(10, 13, 17, 22), count)
    if setup.timing_counter:
        request["lag"] = sometimes(dice.pick(1, 2, 10, 1000), lags())
    if setup.enable_spatial_partitioning:
        request["upper_end"] = sometimes(dice.pick(1, 2, 2, 2, 8), 1)

    blocks = [
        _rows(Do.ALLOCATE, 4 * name, request),
        _rows(Do.FREE, 4 * death + 2, {"name": name})[death < count],
    ]
    looks = [
        (Do.DESCRIBE, 12, {"name": name}),
        (Do.GET_STATS, 100, {"level": dice.column(levels, count)}),
        (Do.CLEAR_STATS, 400, {"level": dice.column(levels, count)}),
        (Do.LOOK, 4000, {}),
    ]
    if setup.timing_counter:
        looks.append((Do.SET_FRONTIER, dice.pick(1, 3, 20, 200), {"lag": lags()}))
    for do, odds, fields in looks:
        time = 4 * (name + dice.column(death - name + 1, count)) + 1
        blocks.append(_rows(do, time, fields)[dice.column(odds, count) == 0])

    table = np.concatenate(blocks)
    table = table[np.argsort(table[:, 0], kind="stable")]
    return list(zip(*table[:, 1:].T.tolist(), strict=True))


def _rows(do: Do, time: Column, fields: dict[str, Column]) -> Column:
    """One row for each operation: its time, then its fields."""
    values = Operation(do)._asdict() | fields
    return np.stack(np.broadcast_arrays(time, *values.values()), axis=1).astype(np.int64)
