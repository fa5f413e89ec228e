"""The system's Chromium, headless and offline."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]


@contextmanager
def chromium() -> Iterator[Any]:
    program = shutil.which(os.environ.get("BFCKIT_CHROMIUM", "chromium"))
    if program is None:
        raise FileNotFoundError("there is no chromium on PATH; install it, or name it in BFCKIT_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


@contextmanager
def opened(browser: Any, path: Path, *, width: int = 1200, **options: Any) -> Iterator[Any]:
    """Give the page once it is drawn. Any message in its console, or any request, is an error."""
    problems: list[str] = []
    with browser.new_context(offline=True, viewport={"width": width, "height": 900}, **options) as context:
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda sent: None if sent.url == path.as_uri() else problems.append(sent.url))
        try:
            page.goto(path.as_uri())
            if page.locator("[data-panel]").count():
                page.locator("body[data-drawn]").wait_for()
            yield page
        finally:
            if problems:
                raise AssertionError(f"{path.name}: {problems}")
