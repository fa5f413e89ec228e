from collections.abc import Sequence

class Grammar:
    def __init__(
        self,
        rare: Sequence[tuple[object, str]],
        nearby: Sequence[tuple[object, str]],
        frequent: Sequence[tuple[object, str]],
        words: Sequence[str],
        chunks: object,
        bar: object,
    ) -> None: ...
