from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import bfckit
from bfckit.analysis.answer import conclude
from bfckit.analysis.incident import Incident
from bfckit.model.evidence import Evidence
from bfckit.model.failure import Failure
from bfckit.model.heap import Heap, Regions
from bfckit.model.labels import Labels
from bfckit.results.explanation import Explanation
from bfckit.sizes import format_size
from conformance.browser.looking import drag, painted, point
from conformance.browser.made import made_heap

MIB = 1 << 20
BASE = 0xFFFF_8000_0000_0001  # a double would drop the last bit
HOSTILE = [
    '</script><script>console.log("ran")</script>',
    "<img src=x onerror=console.log(1)> <!-- {{ 7 * 7 }} &amp;",
    "__proto__ \N{SNOWMAN}\x1b[2J\x000\N{RIGHT-TO-LEFT OVERRIDE}",
]


def heap(names=("conv", "bias", "dense")):
    """16 MiB: conv 4 (1 of it padding), a hole of 2, bias of 256 B, dense for the rest of 6, a hole of 4."""
    size = np.array([4 * MIB, 2 * MIB, 256, 6 * MIB - 256, 4 * MIB])
    return Heap(
        address=np.uint64(BASE) + (size.cumsum() - size).astype(np.uint64),
        size=size,
        in_use=np.array([True, False, True, True, False]),
        requested_size=np.array([3 * MIB, 0, 4, 6 * MIB - 256, 0]),
        op_name=Labels(np.array([0, -1, 1, 2, -1], np.int32), tuple(names)),
    )


def failed(heap, **known):
    return Explanation(conclude([Incident(Failure.of_heap(heap, occurrences=1, **known))], Evidence()))


def holders(page):
    return page.locator(".holders td button")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_heap_is_to_scale(show, scheme):
    page = show(bfckit.explain(heap()), color_scheme=scheme)
    shares = [painted(page, ".chunks", ink)[40].mean() for ink in ("used", "padding", "hole")]
    assert shares == pytest.approx([9 / 16, 1 / 16, 6 / 16], abs=0.01)


def test_the_theme_follows_the_readers(show):
    page = show(bfckit.explain(heap()))
    light = page.locator(".chunks").screenshot()
    page.emulate_media(color_scheme="dark")
    assert painted(page, ".chunks", "hole")[40].mean() == pytest.approx(6 / 16, abs=0.01)
    assert page.locator(".chunks").screenshot() != light


def test_the_request_lies_beside_the_largest_hole(show):
    page = show(failed(heap(), requested_bytes=5 * MIB))
    request = painted(page, ".chunks", "bad")[128:142].any(axis=0)
    assert np.flatnonzero(request)[[0, -1]] / len(request) == pytest.approx([11 / 16, 1], abs=0.01)
    expect(page.locator(".bins .wanted td")).to_have_text(["4 MiB ◂", "10.00 MiB in 2", "4.00 MiB in 1"])


def test_hover_gives_the_exact_address_the_sizes_and_the_op(show):
    page = show(bfckit.explain(heap()))
    point(page, ".chunks", 0.1)
    expect(page.locator(".tip p")).to_have_text(
        [
            "Chunk Used",
            "Address 0xffff800000000001",
            "Size 4.00 MiB (4,194,304 B)",
            "Requested 3.00 MiB (3,145,728 B)",
            "Padding 1.00 MiB (1,048,576 B)",
            "Op conv",
        ]
    )
    point(page, ".chunks", 0.9)
    expect(page.locator(".tip")).to_contain_text("Chunk HoleAddress 0xffff800000c00001")


def test_the_mouse_zooms(show):
    page = show(bfckit.explain(heap()))
    drag(page, ".chunks", 0.26, 0.36)
    expect(page.locator(".range")).to_contain_text("Showing 1.60 MiB of")
    assert painted(page, ".chunks", "hole")[40].mean() > 0.98
    page.get_by_text("Show all").click()
    expect(page.locator(".range")).to_have_text("Showing all 16.00 MiB")
    point(page, ".chunks", 0.5)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    expect(page.locator(".range")).to_contain_text("of 16.00 MiB")


def test_the_keyboard_zooms_to_one_small_chunk(show):
    page = show(bfckit.explain(heap()))
    for key in ["Tab"] * 5 + ["ArrowRight"] * 3 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".tip")).to_contain_text("Op bias")
    expect(page.locator(".range")).to_have_text("Showing 512 B of 16.00 MiB")
    assert painted(page, ".chunks", "padding")[40].mean() == pytest.approx(252 / 512, abs=0.01)


def test_holders_sort_and_light_up_the_picture(show):
    page = show(bfckit.explain(heap()))
    expect(holders(page)).to_have_text(["dense", "conv", "bias"])
    page.get_by_role("button", name="Padding").click()
    expect(holders(page)).to_have_text(["conv", "bias", "dense"])
    page.get_by_role("button", name="Holder").click()
    expect(holders(page)).to_have_text(["bias", "conv", "dense"])
    page.get_by_role("searchbox").fill("CON")
    expect(holders(page)).to_have_text(["conv"])
    assert painted(page, ".chunks", "used")[40].mean() == pytest.approx(3 / 16, abs=0.01)
    page.get_by_role("searchbox").fill(hex(BASE + 6 * MIB + 255))
    expect(holders(page)).to_have_text(["bias"])
    holders(page).click()
    expect(page.locator(".range")).to_have_text("Showing 512 B of 16.00 MiB")
    page.get_by_role("searchbox").fill(hex(BASE - 1))
    expect(page.locator(".found")).to_have_text("No holders found.")


def test_regions_that_touch_stay_apart(show):
    regions = Regions(np.array([BASE, BASE + 6 * MIB], np.uint64), np.array([6 * MIB, 10 * MIB]))
    page = show(failed(replace(heap(), regions=regions), requested_bytes=5 * MIB))
    page.get_by_role("button", name=hex(BASE + 6 * MIB)).click()
    expect(page.locator(".range")).to_have_text("Showing 10.00 MiB of 16.00 MiB")


def test_hostile_names_stay_text(show):
    page = show(failed(heap(HOSTILE), requested_bytes=5 * MIB, op_name=HOSTILE[1], allocator_name=HOSTILE[0]))
    spelt_out = "__proto__ \N{SNOWMAN}" + r"\x1b[2J\x000\u202e"
    expect(holders(page)).to_have_text([spelt_out, HOSTILE[0], HOSTILE[1]])
    expect(page.locator("header")).to_contain_text(HOSTILE[1])
    point(page, ".chunks", 0.1)
    expect(page.locator(".tip")).to_contain_text(HOSTILE[0])
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_script_writes_sizes_as_python_does(show):
    size = np.array([1 << 61, 3 << 39, (1 << 30) - 256, MIB - 5, MIB - 6, 1408, 1152, 1024, 1023])
    address = (size.cumsum() - size).astype(np.uint64)
    page = show(bfckit.explain(Heap(address=address, size=size, in_use=size > 0)))
    expect(page.locator(".holders .share")).to_have_text([format_size(each) for each in size.tolist()])


def test_an_empty_heap_is_shown(show):
    empty = Heap(address=np.empty(0, np.uint64), size=np.empty(0, np.int64), in_use=np.empty(0, np.bool_))
    page = show(bfckit.explain(empty))
    point(page, ".chunks", 0.5)
    page.locator(".chunks").press("ArrowRight")
    expect(page.locator(".found")).to_have_text("No holders found.")


def test_a_notebook_shows_the_same_view(show):
    frame = show(bfckit.explain(heap(HOSTILE))._repr_html_()).frame_locator("iframe")
    expect(frame.locator(".range")).to_have_text("Showing all 16.00 MiB")
    expect(holders(frame).nth(1)).to_have_text(HOSTILE[0])


def test_one_chunk_of_a_million_can_be_found(show):
    million, row = made_heap(10**6), 765_432
    html = bfckit.explain(million).to_html()
    assert len(html.encode()) < 20 * 10**6
    page = show(html)
    page.get_by_role("combobox").select_option("chunk")
    page.get_by_role("searchbox").fill(hex(million.address[row]))
    expect(holders(page)).to_have_text([f"{million.address[row]:#x} {million.op_name[row]}"], timeout=30_000)
    holders(page).click()
    point(page, ".chunks", 0.5)
    expect(page.locator(".tip")).to_contain_text(f"Address {million.address[row]:#x}")
    expect(page.locator(".tip")).to_contain_text(f"{million.requested_size[row]:,} B")
