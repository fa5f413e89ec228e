"""Lays out Python source the way that `ruff format` would."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from .model import Enum

_LINE_LENGTH = 110
_INDENT = "    "


def indent(depth: int, line: str) -> str:
    return _INDENT * depth + line if line else ""


def separated(blocks: Iterable[list[str]], blank_lines: int = 1) -> list[str]:
    lines: list[str] = []
    for block in filter(None, blocks):
        lines += [""] * blank_lines + block if lines else block
    return lines


def literal(text: str) -> str:
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + text.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote


def bracketed(depth: int, opening: str, items: Sequence[str], closing: str) -> list[str]:
    """One line if it fits, else one item a line, which the trailing comma tells the formatter to keep."""
    line = indent(depth, opening + ", ".join(items) + closing)
    if len(line) <= _LINE_LENGTH:
        return [line]
    return [
        indent(depth, opening),
        *(indent(depth + 1, f"{item},") for item in items),
        indent(depth, closing),
    ]


def wrapped(depth: int, text: str) -> list[str]:
    """Wraps each line of a comment, with room left for quotes."""
    width = _LINE_LENGTH - len(_INDENT) * depth - 6
    return [part for line in text.splitlines() for part in textwrap.wrap(line, width) or [""]]


def docstring(depth: int, *paragraphs: str) -> list[str]:
    text = "\n\n".join(filter(None, paragraphs)).replace("\\", "\\\\").replace('"""', "'''")
    lines = wrapped(depth, re.sub(r'^"|"$', r'\\"', text)) or ["Undocumented."]
    lines[0] = '"""' + lines[0]
    if len(lines) == 1:
        return [indent(depth, lines[0] + '"""')]
    return [indent(depth, line) for line in [*lines, '"""']]


def exports(names: Iterable[str]) -> list[str]:
    """`__all__` in ruff's order: constants first, and runs of digits compared as numbers."""

    def order(name: str) -> tuple[bool, list[str]]:
        return not name.isupper(), [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)]

    return bracketed(0, "__all__ = [", [literal(name) for name in sorted(names, key=order)], "]")


def enum_class(depth: int, enum: Enum) -> list[str]:
    values = []
    for name, number, comment in enum.values:
        values += [
            indent(depth + 1, f"{name} = {number}"),
            *(docstring(depth + 1, comment) if comment else []),
        ]
    return [
        indent(depth, f"class {enum.name}(_runtime.Enum):"),
        *docstring(depth + 1, enum.comment),
        "",
        *values,
    ]


def generated_imports(runtime_from: str, siblings: Iterable[str], remark: str = "") -> list[str]:
    """Siblings get an alias, so that no field can hide a module's name."""
    runtime = [f"from {runtime_from or '.'} import _runtime"]
    lines = [f"from . import {name} as _{name}{remark}" for name in sorted(siblings)]
    return separated([runtime, lines]) if runtime_from else runtime + lines
