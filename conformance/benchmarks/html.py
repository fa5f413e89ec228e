"""The size of the HTML report and the time to its first picture, up to a million chunks or events."""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import bfckit
from conformance.browser.chromium import chromium, opened
from conformance.browser.made import made_heap, made_trace

MOST_BYTES = 20 * 10**6
ROUNDS = 3

# A view draws in the frame that it asked for, which comes before the one that is asked for here.
_TIME_KEY = """async (canvas, key) => {
  const start = performance.now();
  canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def time_page(browser: Any, path: Path) -> tuple[float, float, float]:
    """Return the milliseconds to the first picture, to zoom in, and to step to the next chunk or moment."""
    with opened(browser, path) as page:
        page.locator(".holders td").first.wait_for()
        canvas = page.locator("canvas").first
        first = float(page.locator("body").get_attribute("data-drawn"))
        return first, canvas.evaluate(_TIME_KEY, "+"), canvas.evaluate(_TIME_KEY, "ArrowRight")


def main() -> int:
    print("| Input | Page | Writing it | First picture | Zoom | Step |\n|---|--:|--:|--:|--:|--:|")
    sizes = []
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.html")
        for noun, make in (("chunks", made_heap), ("events", made_trace)):
            for count in (1000, 10**6):
                result = bfckit.explain(make(count))
                start = time.perf_counter()
                sizes.append(path.write_bytes(result.to_html().encode()))
                writing = 1000 * (time.perf_counter() - start)
                rounds = zip(*(time_page(browser, path) for _ in range(ROUNDS)), strict=True)
                times = " | ".join(f"{each:,.0f} ms" for each in (writing, *map(statistics.median, rounds)))
                print(f"| {count:,} {noun} | {sizes[-1] / 10**6:.2f} MB | {times} |")
    return int(max(sizes) >= MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
