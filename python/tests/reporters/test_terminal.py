import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bfckit.analysis.words import percent
from bfckit.commands.explain import explain
from bfckit.model.heap import Heap
from bfckit.model.labels import Labels
from bfckit.reporters.terminal.picture import ROWS, draw_heap
from bfckit.reporters.terminal.style import Style

MIB = 1 << 20


def heap_of(chunks, **fields):
    """A chunk is its size and the bytes asked for; 0 makes it a hole."""
    size, requested = np.array(chunks, dtype=np.int64).reshape(-1, 2).T
    address = (np.cumsum(size) - size).astype(np.uint64)
    return Heap(address=address, size=size, in_use=requested > 0, requested_size=requested, **fields)


def cells_of(heap, width=44):
    return "".join(line.strip() for line in draw_heap(heap, Style(width=width))[:ROWS])


def test_picture_is_to_scale_and_in_order():
    heap = heap_of([(60 * MIB, 40 * MIB), (50 * MIB, 0), (10 * MIB, 10 * MIB)])
    assert cells_of(heap) == "#" * 40 + "+" * 20 + "." * 50 + "#" * 10


def test_a_kind_that_is_the_minority_in_every_cell_keeps_its_share():
    assert cells_of(heap_of([(256, 256), (768, 0)] * 12_000)).count("#") == 30


def test_a_tiny_chunk_parts_two_holes_without_taking_a_cell():
    cells = cells_of(heap_of([(60 * MIB, 0), (256, 256), (60 * MIB - 256, 0)]))
    assert cells == "." * 60 + ":" + "." * 59


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 5000), st.sampled_from([0, 0.6, 1])), min_size=1, max_size=300))
def test_every_kind_gets_its_share_of_the_cells(chunks):
    heap = heap_of([(256 * size, int(256 * size * share)) for size, share in chunks])
    cells = cells_of(heap)
    cell_bytes = heap.pool_bytes / len(cells)
    assert cells.count("+") == pytest.approx(heap.padding_bytes / cell_bytes, abs=2)
    assert cells.count("#") + cells.count("+") == pytest.approx(heap.in_use_bytes / cell_bytes, abs=2)
    assert max(map(len, re.findall(r"\.*", cells))) <= heap.largest_free_bytes / cell_bytes + 2


@pytest.mark.parametrize("width", [20, 30, 40, 60, 80, 100])
def test_report_keeps_to_the_width(width):
    names = Labels(np.zeros(40, dtype=np.int32), ("model/block/" * 20 + "Conv2D",))
    heap = heap_of([(9 * MIB, 5 * MIB), (MIB, 0)] * 20, op_name=names, allocator_name="GPU_0_bfc")
    assert max(map(len, explain(heap).render(Style(width=width)).splitlines())) <= width


def test_names_stay_text():
    name = "a\x1b[2Jb\nc\u202ed\x9b"
    heap = heap_of([(MIB, MIB)], allocator_name=name, op_name=Labels(np.zeros(1, dtype=np.int32), (name,)))
    text = str(explain(heap))
    assert text.count(r"a\x1b[2Jb\nc\u202ed\x9b") == 2
    assert text.replace("\n", "").isprintable()


def test_an_empty_pool_has_a_report():
    assert "The pool is empty" in str(explain(heap_of([])))


@pytest.mark.parametrize(
    ("part", "text"), [(0, "0%"), (1, "<1%"), (500, "50%"), (999, ">99%"), (1000, "100%")]
)
def test_percent_never_rounds_to_none_or_all(part, text):
    assert percent(part, 1000) == text


@pytest.mark.parametrize(
    ("is_terminal", "encoding", "environment", "colour", "blocks"),
    [
        (True, "utf-8", {}, True, True),
        (True, "cp1252", {}, True, False),
        (True, "utf-8", {"NO_COLOR": "1"}, False, True),
        (True, "utf-8", {"TERM": "dumb"}, False, True),
        (False, "utf-8", {}, False, False),
    ],
)
def test_style_follows_the_stream(monkeypatch, is_terminal, encoding, environment, colour, blocks):
    for name, value in {"NO_COLOR": "", "TERM": "xterm", "WT_SESSION": "1", **environment}.items():
        monkeypatch.setenv(name, value)
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    stream.isatty = lambda: is_terminal
    text = explain(heap_of([(MIB, MIB)])).render(Style.for_stream(stream))
    assert ("\x1b[" in text, not text.isascii()) == (colour, blocks)
