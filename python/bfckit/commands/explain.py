"""`bfckit.explain`."""

import os
from typing import TYPE_CHECKING, TypeAlias

from bfckit._core.errors import OptionError
from bfckit.analysis.incident import fold_repeats
from bfckit.model.heap import Heap
from bfckit.results.explanation import Explanation

if TYPE_CHECKING:
    from bfckit._generated.memory_v1 import MemoryDump

Source: TypeAlias = "str | os.PathLike[str] | Heap | MemoryDump"


def explain(*sources: "Source | list[Source] | tuple[Source, ...]") -> Explanation:
    """Say what holds the memory of one or more heaps. Equal heaps are reported once.

    Args:
        sources: Paths of dumps, `Heap`s or `MemoryDump`s, one by one or in a list.
    """
    flat = [each for source in sources for each in (source if isinstance(source, list | tuple) else [source])]
    if not flat:
        raise OptionError("there is nothing to explain: give the path of a dump, a Heap or a MemoryDump")
    return Explanation(fold_repeats(map(_load, flat)))


def _load(source: Source) -> tuple[Heap, str | None]:
    if isinstance(source, Heap):
        return source, None
    from bfckit.readers import read_heap
    from bfckit.readers.source import display_name

    return read_heap(source), display_name(source) if isinstance(source, str | os.PathLike) else None
