from pathlib import Path

import numpy as np
import pytest

from bfckit._core.virtual_memory import VirtualMemory
from bfckit.allocators.bfc import BFCAllocator
from bfckit.commands.replay import replay
from bfckit.model.trace import Trace

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus"
MIB = 1 << 20
TIGHT = {"allow_growth": False, "fragmentation_fraction": 0.001}


def window(earlier_peak=10):
    """10 MiB are in use at the start. 4 of them are freed, then 8 are taken: the peak is 14."""
    return Trace(
        size=np.array([0, 8, 0]) * MIB,
        origin=np.array([-1, -1, 1]),
        allocated_size=np.array([4, 8, 8]) * MIB,
        in_use_bytes=np.array([6, 14, 6]) * MIB,
        lifetime_peak_bytes=np.maximum([10, 14, 14], earlier_peak) * MIB,
        limit_bytes=64 * MIB,
    )


def test_memory_in_use_is_held_and_unseen_frees_are_honoured():
    assert replay(window(), limit=14 * MIB, **TIGHT).report.replay.peak_bytes == 14 * MIB
    assert replay(window(), limit=14 * MIB, **TIGHT).fits
    assert replay(window(), limit=14 * MIB - 256, **TIGHT).report.replay.first_failure_event == 1


def test_an_allocator_of_ones_own_holds_it_too():
    allocator = BFCAllocator(memory_limit=64 * MIB, sub_allocator=VirtualMemory(), allow_growth=False)
    result = replay(window(), allocator)
    assert (result.addresses != 0).tolist() == [False, True, False]
    assert allocator.get_stats().bytes_in_use == 6 * MIB


def test_an_earlier_peak_above_the_limit_does_not_fit():
    result = replay(window(earlier_peak=30), limit=20 * MIB, **TIGHT)
    assert not result.fits
    assert (result.report.replay.failure_count, result.report.replay.peak_bytes) == (0, 14 * MIB)
    assert "30.00 MiB in use before" in " ".join(str(result).split())
    assert replay(window(earlier_peak=30), limit=30 * MIB, **TIGHT).fits


@pytest.mark.parametrize("keep_going", [False, True])
def test_a_limit_below_the_start_blames_no_request(keep_going):
    result = replay(window(), limit=5 * MIB, keep_going=keep_going)
    assert not result.fits
    assert (result.report.replay.first_failure_event, len(result.report.incidents)) == (None, 0)
    assert "before the trace began" in " ".join(str(result).split())


@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/mid_run*")), ids=lambda path: path.parent.name)
def test_a_real_window_is_an_estimate_that_respects_what_was_live(path):
    result = replay(path)
    trace, figures = result.trace, result.report.replay
    assert result.fits
    assert figures.approximate
    assert "probably fits" in str(result)
    assert "mid-run" in figures.assumptions[0]
    requested_in_window = np.cumsum(np.where(trace.size > 0, 1, -1) * trace.requested_size).max()
    assert replay(
        trace, limit=int(requested_in_window) + figures.initial_bytes // 2
    ).report.replay.failure_count
