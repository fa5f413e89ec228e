"""The paths that a run has to reach. All are counted on TensorFlow's side."""

from collections import Counter

from conformance.differential import device
from conformance.differential.comparison import STRANDED_RUN, Outcome
from conformance.differential.sequence import Setup
from conformance.oracle.mirror import RULES

_TRACKERS = (
    "sequence with a tracker over a pool",
    "sequence with a tracker that keeps sizes itself",
    "sequence with a tracker without sizes",
    "sequence with nested trackers",
)
_NEW_IN_2_22 = ("alignment", "upper end", "partitioning")


def _mix(setup: Setup) -> str:
    options = {
        "growth": setup.allow_growth,
        "partitioning": setup.enable_spatial_partitioning,
        "collection": setup.garbage_collection,
        "timing": setup.timing_counter,
        "fraction": setup.fragmentation_fraction,
    }
    return "sequence with " + (", ".join(name for name, is_on in options.items() if is_on) or "no option")


def _supported_mixes() -> list[str]:
    return [
        _mix(Setup(0, growth, collection, fraction, timing, partitioning))
        for growth, partitioning in ((False, False), (True, False), (False, True))
        for collection, timing in ((False, False), (True, False), (False, True))
        for fraction in (0.0, 0.5)
        if not (timing and partitioning)
    ]


def required_paths(is_2_21: bool) -> list[str]:
    paths = ["failure", *RULES, *device.PATHS, *_supported_mixes(), *_TRACKERS, STRANDED_RUN]
    return [path for path in paths if not (is_2_21 and any(word in path for word in _NEW_IN_2_22))]


def paths_reached(outcome: Outcome) -> Counter[str]:
    setup = outcome.sequence.setup
    reached = Counter([] if setup.system else [_mix(setup)])
    if setup.trackers:
        over_pool, with_sizes, without_sizes, nested = _TRACKERS
        reached[(with_sizes if setup.trackers[0] else without_sizes) if setup.system else over_pool] += 1
        reached[nested] += len(setup.trackers) > 1
    return reached + outcome.transcript.reached
