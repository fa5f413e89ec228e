"""Any text as a size gives the number that exact arithmetic gives, or an `OptionError`."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random

from bfckit.cli.options import limit_option
from bfckit.errors import OptionError
from bfckit.sizes import MAX_SIZE, format_size, parse_size
from conformance.fuzz.views import NUMBERS

LONGEST = 64
_UNITS = {"": 1, "B": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("KMGTPE", 1)
    for suffix, base in (("", 1024), ("I", 1024), ("IB", 1024), ("B", 1000))
}


def check(data: bytes) -> None:
    text = data.decode(errors="surrogateescape")  # as an argument arrives
    with suppress(OptionError):
        size = parse_size(text)
        spelled = text.strip().upper()
        number = spelled.rstrip("KMGTPEIB")
        assert size == int(Fraction(number) * _UNITS[spelled[len(number) :]]) <= MAX_SIZE
        assert abs(parse_size(format_size(size)) - size) <= size // 200 + 1
    with suppress(OptionError):
        assert limit_option(text) == parse_size(text)


def seeds() -> Iterator[bytes]:
    yield from (b"4096", b"1.5GiB", b" 12 gb ", b"512M", b"4EiB")


def mutate(data: bytes, generator: Random) -> bytes:
    at = generator.randrange(len(data) + 1)
    piece = generator.choice([*map(str, NUMBERS), *_UNITS, *".  \u00a0\u0663\u0131\u00b2"])
    return data[:at] + piece.encode() + data[at + generator.randrange(3) :]
