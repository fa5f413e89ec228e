"""What a reader does to a page, and sees on it."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def point(page: Any, selector: str, x: float, y: float = 0.4) -> tuple[float, float]:
    """Move the mouse to these shares of an element's width and height."""
    element = page.locator(selector).first
    element.scroll_into_view_if_needed()
    settle(page)
    box = element.bounding_box()
    spot = box["x"] + x * box["width"], box["y"] + y * box["height"]
    page.mouse.move(*spot)
    return spot


def drag(page: Any, selector: str, start: float, end: float) -> None:
    point(page, selector, start)
    page.mouse.down()
    point(page, selector, end)
    page.mouse.up()


def settle(page: Any) -> None:
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def painted(page: Any, selector: str, ink: str) -> NDArray[np.bool_]:
    """Return which pixels of an element have one of the theme's colours."""
    settle(page)
    colour = page.evaluate("(ink) => getComputedStyle(document.body).getPropertyValue(ink)", f"--{ink}")
    pixels = np.asarray(Image.open(io.BytesIO(page.locator(selector).first.screenshot())).convert("RGB"))
    return np.asarray((abs(pixels - np.array(list(bytes.fromhex(colour[1:])))) < 12).all(axis=2))
