import pytest
from playwright.sync_api import expect

import bfckit
from conformance import CORPUS
from conformance.browser.looking import painted

PROFILE = CORPUS / "leak" / "healthy.xplane.pb.xz"
LEAKING = CORPUS / "leak" / "leaking.xplane.pb.xz"
RESULTS = {
    "explain": lambda: bfckit.explain(CORPUS / "failures" / "fragmentation"),
    "giant": lambda: bfckit.explain(CORPUS / "failures" / "giant"),
    "exception": lambda: bfckit.explain(CORPUS / "failures" / "exception.txt"),
    "run metadata": lambda: bfckit.explain(CORPUS / "tf2.22" / "run_metadata.pb"),
    "replay": lambda: bfckit.replay(LEAKING, limit="2MiB"),
    "fit": lambda: bfckit.fit(CORPUS / "tf2.22" / "from_start.xplane.pb.xz", limit="64MiB"),
    "diff": lambda: bfckit.diff(PROFILE, LEAKING),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_page_opens_on_its_verdict_and_fits_a_phone(show, name):
    result = RESULTS[name]()
    page = show(result, width=360, device_scale_factor=2)
    assert " ".join(str(result).split()).startswith(" ".join(page.locator("h1").inner_text().split()))
    expect(page.locator("h1")).to_be_in_viewport()
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360


def test_fit_puts_what_fails_left_of_what_is_safe(show):
    result = RESULTS["fit"]()
    page = show(result)
    smallest = page.get_by_title(f"{result.minimum_limit_bytes >> 20} MiB fits", exact=True).bounding_box()
    failing = page.get_by_title(f"{(result.minimum_limit_bytes >> 20) - 1} MiB fails").bounding_box()
    assert failing["x"] < smallest["x"] < page.locator(".axis .safe").bounding_box()["x"]


def test_a_diff_draws_both_heaps_at_one_scale(show):
    result = RESULTS["diff"]()
    page, sides = show(result), result.report.diff
    before, after = (
        sum(painted(page, f".chunks >> nth={side}", ink)[40].mean() for ink in ("used", "padding"))
        for side in (0, 1)
    )
    assert after / before == pytest.approx(sides.after.in_use_bytes / sides.before.in_use_bytes, rel=0.1)
