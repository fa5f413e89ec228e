"""Loads the cases. The keys of their files are listed in docs/conformance.md."""

import lzma
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.suite import SuiteError

CASES = Path(__file__).with_name("cases")
_INPUT_KEYS = {"file", "value", "binary", "delimited", "json", "text"}


@dataclass(frozen=True)
class MessageCase:
    """One input. The format `value` is text format that TensorFlow turns into the bytes to send."""

    name: str
    message: str
    format: str
    content: bytes
    refused: bool = False
    truncate: bool = False
    binary_only: bool = False


@dataclass(frozen=True)
class BuilderCase:
    """The calls of a `script`, or a random sequence of `length` calls for each seed below `seeds`."""

    name: str
    message: str
    script: str = ""
    seeds: int = 0
    length: int = 0


Case = MessageCase | BuilderCase


def load_cases(corpus: Path, folder: Path = CASES) -> list[Case]:
    cases = []
    for path in sorted(folder.glob("*.toml")):
        for key, table in tomllib.loads(path.read_text(encoding="utf-8")).items():
            name = f"{path.stem}/{key}"
            try:
                cases.append(_case(name, table, corpus))
            except (TypeError, ValueError, OSError) as error:
                raise SuiteError(f"the case {name} is malformed: {error}") from None
    return cases


def _case(name: str, table: dict[str, Any], corpus: Path) -> Case:
    if "script" in table or "seeds" in table:
        return BuilderCase(name, **table)
    inputs = _INPUT_KEYS & table.keys()
    if len(inputs) != 1:
        raise ValueError(f"it needs exactly one of {', '.join(sorted(_INPUT_KEYS))}")
    (form,) = inputs
    given = table.pop(form)
    if form == "file":
        form, content = "binary", (corpus / given).read_bytes()
        content = lzma.decompress(content) if given.endswith(".xz") else content
    elif form in ("binary", "delimited"):
        content = bytes.fromhex(given)
    else:
        content = given.encode()
    return MessageCase(name, format=form, content=content, **table)
