"""The size of the HTML report and the time to its first picture, up to a million chunks or events."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import bfckit
from conformance.benchmarks.rounds import Timed
from conformance.benchmarks.row import Row, format_megabytes
from conformance.browser.chromium import chromium, opened
from conformance.browser.made import made_heap, made_trace

MOST_BYTES = 20e6
ROUNDS = 3

# A view draws in the frame that it asked for, which comes before the one that is asked for here.
_TIME_KEY = """async (canvas, key) => {
  const start = performance.now();
  canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def time_page(browser: Any, source: bfckit.Heap | bfckit.Trace, path: Path) -> dict[str, float]:
    """Gives the seconds to write a page, to draw it, to zoom in, and to step to the next chunk or moment."""
    result = bfckit.explain(source)
    writing = Timed(lambda: path.write_bytes(result.to_html().encode()))()
    with opened(browser, path) as page:
        page.locator(".holders td").first.wait_for()
        canvas = page.locator("canvas").first
        return {
            "writing it": writing,
            "first picture": float(page.locator("body").get_attribute("data-drawn")) / 1000,
            "zoom": canvas.evaluate(_TIME_KEY, "+") / 1000,
            "step": canvas.evaluate(_TIME_KEY, "ArrowRight") / 1000,
        }


def rows() -> Iterator[Row]:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.html")
        for noun, make in (("chunks", made_heap), ("events", made_trace)):
            for count in (1000, 10**6):
                work, source = f"{count:,} {noun}", make(count)
                rounds = [time_page(browser, source, path) for _ in range(ROUNDS)]
                yield Row.alone(
                    work, "page", np.array([path.stat().st_size], float), MOST_BYTES, format_megabytes
                )
                for aspect in rounds[0]:
                    yield Row.alone(work, aspect, np.array([times[aspect] for times in rounds]))
