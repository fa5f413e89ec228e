"""The terminal's report as a notebook shows it. It has no script, and inherits the page's theme."""

import html
import re
from collections.abc import Callable

from bfckit.reporters.terminal.style import MAX_WIDTH, Ink, Style

_CSS = {
    Ink.BOLD: "font-weight:bold",
    Ink.FAINT: "opacity:.7",
    Ink.GOOD: "font-weight:bold;color:#2e9e4f",
    Ink.BAD: "font-weight:bold;color:#e5484d",
    Ink.REQUESTED: "color:#3b82f6",
    Ink.PADDING: "color:#d08700",
    Ink.CODE: "background:#8882;padding:0 .3em",
}


def notebook_view(render: Callable[[Style], str]) -> str:
    # Every escape code in a report is its own: those in a user's text are spelt out.
    text = html.escape(render(Style(width=MAX_WIDTH, colour=True, blocks=True)))
    body = re.sub(
        r"\x1b\[([\d;]+)m(.*?)\x1b\[0m", lambda m: f'<span style="{_CSS[Ink(m[1])]}">{m[2]}</span>', text
    )
    # The classes keep MathJax away from dollar signs in a name.
    return f'<pre class="tex2jax_ignore mathjax_ignore" style="line-height:1.3;overflow-x:auto">{body}</pre>'
