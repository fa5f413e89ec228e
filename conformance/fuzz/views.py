"""Works out the parts of a result, most of which are made only when they are asked for."""

import zlib

from bfckit.results.result import Result

# Edges of the types that the parsers and the report use, and of the allocator's own sizes.
NUMBERS = (0, 1, 255, 256, 257, 1 << 20, *((1 << n) + d for n in (31, 32, 56, 62, 63, 64) for d in (-1, 0)))


def render(result: Result) -> None:
    text = str(result).encode()
    # The other views take as long as all the rest, so only some results get them.
    if zlib.crc32(text) % 3 == 0:
        assert result.report.to_json().encode()
        assert result.to_html().encode()
