"""Cuts a sequence down for as long as it still shows a difference."""

from collections.abc import Callable, Iterator

from conformance.differential.comparison import Difference
from conformance.differential.sequence import Do, Fields, Operation, Sequence, Setup

Check = Callable[[Sequence], Difference | None]


def shrink(sequence: Sequence, check: Check) -> Sequence:
    """Gives a sequence from which no one operation, and no request with its free, can be taken."""
    best = sequence

    def accept(candidate: Sequence) -> bool:
        nonlocal best
        difference = check(candidate)
        if difference:
            best = candidate.first(difference.position + 1)
        return difference is not None

    accept(best)
    while True:
        before = best
        for option in Setup._field_defaults:
            if (candidate := _without_option(best, option)) != best:
                accept(candidate)
        # Whole lifetimes go first, since a request without its free changes the heap more.
        for key in (_lifetime, id):
            groups = list(dict.fromkeys(map(key, best.operations)))
            for start, stop in _spans(len(groups)):
                dropped = set(groups[start:stop])
                kept = [fields for fields in best.operations if key(fields) not in dropped]
                if len(kept) < len(best.operations):
                    accept(Sequence(best.setup, kept))
        for field in ("level", "alignment", "lag", "upper_end"):
            if (candidate := _without_field(best, field)) != best:
                accept(candidate)
        if best == before:
            return best


def _lifetime(fields: Fields) -> object:
    return fields[1] if fields[0] <= Do.DESCRIBE else fields


def _spans(length: int) -> Iterator[tuple[int, int]]:
    """The whole, then its halves, its quarters and so on down to single items."""
    for bits in reversed(range(length.bit_length() + 1)):
        for start in reversed(range(0, length, 1 << bits)):
            yield start, start + (1 << bits)


def _without_option(sequence: Sequence, option: str) -> Sequence:
    setup = sequence.setup
    # TensorFlow aborts on partitioning with growth, and a huge limit without a capacity fills the host.
    if (option == "allow_growth" and setup.enable_spatial_partitioning) or (
        option == "capacity" and setup.memory_limit > 1 << 30
    ):
        return sequence
    sequence = sequence._replace(setup=setup._replace(**{option: Setup._field_defaults[option]}))
    needing_it = {"trackers": "level", "enable_spatial_partitioning": "upper_end"}
    return _without_field(sequence, needing_it[option]) if option in needing_it else sequence


def _without_field(sequence: Sequence, field: str) -> Sequence:
    default = {field: Operation._field_defaults[field]}
    return Sequence(
        sequence.setup, [Operation(*fields)._replace(**default) for fields in sequence.operations]
    )
