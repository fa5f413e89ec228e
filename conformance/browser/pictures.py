"""Makes the manual's pictures from the corpus: `nox -s pictures`."""

import io
import os
import tempfile
from pathlib import Path

from PIL import Image

from bfckit.cli import main as bfckit
from conformance import CORPUS, ROOT
from conformance.browser.chromium import chromium, opened

# Each picture runs from the top of the page to the end of the first element that matches.
PICTURES = {
    "explain": ("tf2.22/training.log tf2.22/training.dump", ".picture"),
    "replay": ("leak/leaking.xplane.pb.xz --limit 4MiB", ".timeline"),
    "fit": ("tf2.22/from_start.xplane.pb.xz", ".limits"),
    "diff": ("leak/healthy.xplane.pb.xz leak/leaking.xplane.pb.xz", ".changes"),
}
WIDTH = 1100


def main() -> None:
    os.chdir(CORPUS)
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for command, (arguments, last) in PICTURES.items():
            path = Path(folder, f"{command}.html")
            bfckit([command, *arguments.split(), "--html", str(path)])
            with opened(browser, path, width=WIDTH) as page:
                box = page.locator(last).first.bounding_box()
                clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + 15}
                picture = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))
            small = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=100)
            small.save(ROOT / f"docs/images/{command}.png", optimize=True)


if __name__ == "__main__":
    main()
