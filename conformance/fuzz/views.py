"""Works out every part of a result, most of which are made only when they are asked for."""

from bfckit.results.result import Result

# Edges of the types that the parsers and the report use, and of the allocator's own sizes.
NUMBERS = (0, 1, 255, 256, 257, 1 << 20, *((1 << n) + d for n in (31, 32, 56, 62, 63, 64) for d in (-1, 0)))


def render(result: Result) -> None:
    for view in (str(result), result.report.to_json(), result.to_html()):
        assert view.encode()
