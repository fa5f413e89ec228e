"""A mkdocs hook that adds live reports to the site, made from the corpus by the code that is documented."""

import os
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

import bfckit

_CORPUS = Path(__file__).parents[2] / "conformance" / "corpus"
_SAMPLES = {
    "heap": lambda: bfckit.explain("failures/fragmentation"),
    "trace": lambda: bfckit.explain("leak/leaking.xplane.pb.xz"),
    "fit": lambda: bfckit.fit("tf2.22/from_start.xplane.pb.xz"),
    "diff": lambda: bfckit.diff("leak/healthy.xplane.pb.xz", "leak/leaking.xplane.pb.xz"),
}


def on_files(files: Any, config: Any, **_: object) -> None:
    # A report names its sources as they were given, and the site should not show where it was built.
    before = Path.cwd()
    os.chdir(_CORPUS)
    try:
        pages = {name: make().to_html() for name, make in _SAMPLES.items()}
    finally:
        os.chdir(before)
    for name, page in pages.items():
        files.append(File.generated(config, f"samples/{name}.html", content=page.encode()))
