"""The page: a report's text, its pictures, and the style and script that they need."""

import base64
import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bfckit.reporters.html.panels import Panel
from bfckit.reporters.html.text import collect_text
from bfckit.reporters.terminal.style import Style
from bfckit.sizes import format_size

_PACKAGE = "bfckit.reporters.html"


def render_page(render: Callable[[Style], str], panels: Sequence[Panel]) -> str:
    script = _script() if any("data" in panel.values for panel in panels) else ""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = _templates().get_template("page.html")
    return template.render(text=collect_text(render), panels=panels, script=Markup(script), digest=digest)


def notebook_view(page: str, text: str) -> str:
    """Return the page in a frame that keeps it and the notebook apart."""
    return _templates().get_template("notebook.html").render(page=page, text=text)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["size"] = format_size
    return templates


def _script() -> str:
    """Return all the modules as one, which needs no imports. `main.js` starts the rest, so it is last."""
    modules = [each for each in (files(_PACKAGE) / "script").iterdir() if each.name.endswith(".js")]
    modules.sort(key=lambda module: (module.name == "main.js", module.name))
    return re.sub(r"(?m)^import [^;]*;\n", "", "".join(module.read_text("utf-8") for module in modules))
