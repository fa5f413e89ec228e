from collections.abc import Sequence
from typing import Any

CHUNK_ROW_BYTES: int

class Message:
    @property
    def kind(self) -> Any: ...
    @property
    def values(self) -> list[Any]: ...
    @property
    def text(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def offset(self) -> int: ...

class Grammar:
    def __init__(
        self,
        rare: Sequence[tuple[object, str]],
        nearby: Sequence[tuple[object, str]],
        frequent: Sequence[tuple[object, str]],
        chunks: object,
        bar: object,
    ) -> None: ...

class LogScanner:
    def __init__(self, grammar: Grammar) -> None: ...
    @property
    def length(self) -> int: ...
    def scan(self, data: bytes, is_last: bool = False) -> list[Message]: ...
