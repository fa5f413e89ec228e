SHORTEST_PHRASE: int

class PhraseFinder:
    def __init__(self, phrases: tuple[bytes, ...], words: tuple[bytes, ...]) -> None: ...
