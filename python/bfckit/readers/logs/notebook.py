"""The outputs of a notebook's cells as one log. The code and the prose are left out."""

import json
import re
from collections.abc import Iterable
from typing import Any

from bfckit._core.errors import InputError
from bfckit.readers import limits
from bfckit.readers.logs.reader import LogParser

_START = re.compile(
    rb'\s*(?:```\w*\s*)?\{\s*"(cells"\s*:\s*\[|nbformat(_minor)?"|metadata"\s*:.*"(cells|nbformat)")',
    re.DOTALL,
)


def is_notebook(head: bytes) -> bool:
    return bool(_START.match(head))


def feed_notebook(blocks: Iterable[bytes], parser: LogParser) -> None:
    data = bytearray()
    for block in blocks:
        data += block
        limits.check_size(len(data), limits.MOST_NOTEBOOK_BYTES, "a notebook of more")
    if data[:4096].lstrip().startswith(b"```"):
        raise InputError("is a notebook in a code fence; take that away")
    try:
        notebook = json.loads(data.decode("utf-8", "replace"), strict=False)
        cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
        outputs = [[_channel_and_text(output) for output in cell.get("outputs", ())] for cell in cells]
    except (ValueError, RecursionError) as error:
        raise InputError(f"is a notebook that is cut short or damaged: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError("is a damaged notebook: its cells or their outputs have the wrong form") from error
    for cell in outputs:
        for channel, text in cell:
            parser.feed_lines(text.encode("utf-8", "replace"), channel)
        parser.end_lines()


def _channel_and_text(output: dict[str, Any]) -> tuple[str, str]:
    if "ename" in output:
        traceback, value = "\n".join(output.get("traceback", ())), output.get("evalue", "")
        ending = "" if value and value in traceback else f"{output['ename']}: {value}\n"
        return "error", f"{traceback}\n{ending}"
    text = output.get("text", "") if output.get("output_type") == "stream" else ""
    return str(output.get("name")), "".join(text)
