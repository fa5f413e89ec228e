from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import bfckit
from bfckit.analysis.moments import Moments
from bfckit.analysis.words import counted
from bfckit.model.trace import Trace
from bfckit.sizes import format_size
from conformance import CORPUS
from conformance.browser.looking import drag, painted, point
from conformance.browser.made import SPIKE_BYTES, made_trace

MIB = 1 << 20
BASE = (1 << 63) + 1
# In use after each event: 1, 4, 3, 0 MiB.
FOUR_EVENTS = Trace.from_arrays([0, 1, 0, 1], [MIB, 3 * MIB, 0, 0])
PLACED = replace(FOUR_EVENTS, address=np.array([BASE, BASE + MIB] * 2, np.uint64))


def go_to(page, event):
    page.get_by_role("spinbutton").fill(str(event + 1))
    page.keyboard.press("Enter")


@pytest.mark.parametrize("trace", [FOUR_EVENTS, PLACED], ids=["without addresses", "with addresses"])
def test_a_click_or_a_key_picks_a_moment(show, trace):
    page = show(bfckit.explain(trace))
    legend = page.locator(".picture .legend")
    expect(page.locator(".picture h2")).to_contain_text("at the peak")
    expect(legend).to_contain_text("4.00 MiB in 2 chunks")
    page.mouse.click(*point(page, ".in-use", 0.6))
    expect(page.locator(".picture h2")).to_contain_text("after event 3")
    expect(legend).to_contain_text("3.00 MiB in 1 chunk")
    page.keyboard.press("ArrowRight")
    expect(legend).to_contain_text("0 B in 0 chunks")
    page.get_by_text("Go to the peak").click()
    expect(page.locator("output")).to_have_text("of 4 · 4.00 MiB in use")


def test_each_chunk_is_drawn_at_its_address_for_its_lifetime(show):
    page = show(bfckit.explain(PLACED))
    empty = painted(page, ".addresses", "hole")
    columns = (np.array([0.2, 0.3, 0.6, 0.9]) * empty.shape[1]).astype(int)
    assert empty[50, columns].tolist() == [True, False, False, True]
    assert empty[220, columns].tolist() == [False, False, True, True]
    point(page, ".addresses", 0.6, 0.3)
    expect(page.locator(".tip")).to_contain_text("Address 0x8000000000100001")
    expect(page.locator(".tip")).to_contain_text("Freed at event 4")


def test_a_moments_heap_is_the_allocators_own(show):
    trace = bfckit.read_trace(CORPUS / "tf2.22" / "from_start.xplane.pb.xz")
    page, moments = show(bfckit.explain(trace)), Moments(trace)
    for event in [0, moments.peak_event, *range(100, len(trace), len(trace) // 7), len(trace) - 1]:
        go_to(page, event)
        heap = moments.heap_at(event)
        used, free = int(heap.in_use.sum()), heap.pool_bytes - heap.in_use_bytes
        expect(page.locator(".picture .legend > span")).to_have_text(
            [
                f"In use {format_size(int(trace.in_use_bytes[event]))} in {counted(used, 'chunk')}",
                f"of which padding {format_size(heap.padding_bytes)}",
                f"Free {format_size(free)} in {counted(heap.chunk_count - used, 'hole')}",
            ]
        )


def test_a_mid_run_trace_has_its_true_total_and_claims_no_holes(show):
    trace = bfckit.read_trace(CORPUS / "tf2.22" / "mid_run.xplane.pb.xz")
    page = show(bfckit.explain(trace))
    expect(page.locator("output")).to_contain_text(f"{format_size(int(trace.in_use_bytes.max()))} in use")
    expect(page.locator(".picture .legend")).to_contain_text("Not recorded")
    expect(page.locator(".picture .legend")).not_to_contain_text("hole")


def test_a_peak_of_one_event_in_a_million_is_drawn(show):
    trace = made_trace(10**6)
    spike = int(np.flatnonzero(trace.size == SPIKE_BYTES)[0])
    total = np.where(trace.size > 0, trace.allocated_size, -trace.allocated_size)[: spike + 1].sum()
    html = bfckit.explain(trace).to_html()
    assert len(html.encode()) < 20 * 10**6
    page = show(html)
    expect(page.get_by_role("spinbutton")).to_have_value(str(spike + 1))
    go_to(page, 0)
    halfway_up = painted(page, ".in-use", "used")[100]
    assert np.flatnonzero(halfway_up) / len(halfway_up) == pytest.approx([spike / 10**6], abs=0.002)
    drag(page, ".in-use", 0.25, 0.5)
    halfway_up = painted(page, ".in-use", "used")[100]
    assert np.flatnonzero(halfway_up) / len(halfway_up) == pytest.approx([4 * spike / 10**6 - 1], abs=0.005)
    page.get_by_text("Go to the peak").click()
    for _ in range(17):
        page.locator(".in-use").press("+")
    left = painted(page, ".in-use", "used")[22].argmax() + 20
    point(page, ".in-use", left / len(halfway_up))
    expect(page.locator(".tip")).to_contain_text(f"({total:,} B)")
