"""What the start of a line says about who printed it, and when."""

import re
from typing import NamedTuple

from bfckit._core.log_scanner import Message

_DAY = 24 * 3600
_COLOUR = re.compile(rb"\x1b\[[\d;]*[A-Za-z]")
# It may be wrapped, or be that of the line `Stats:` above. Newer releases count seconds from 1970.
_HEADER = re.compile(
    rb":(?<= (\d\d):)(\d\d):(\d{2,10})\.\d+(?:: ?[IWE]| +(\d+)) ?[\w/.-]+:\d+\][^\].]{0,40}$"
)
_RANK = re.compile(rb"\s*(\[(rank)?\d+(,\d+)?\]|\([^()]*pid=\d+[^()]*\)|\d+: )")


class Header(NamedTuple):
    rank: bytes | None = None
    """What MPI, Slurm, Ray and the like put before the lines of one process."""
    thread: bytes | None = None
    second: int | None = None

    def seconds_from(self, other: "Header") -> int | None:
        if self.second is None or other.second is None:
            return None
        gap = (self.second - other.second) % _DAY
        return min(gap, _DAY - gap)


def header_of(message: Message) -> Header:
    lead = _COLOUR.sub(b"", message.lead).lstrip(b"\0")
    rank = _RANK.match(lead, lead.rfind(b"\n") + 1)
    found = _HEADER.search(lead.translate(None, b"\r\n"))
    if found is None:
        return Header(rank and rank[1])
    return Header(rank and rank[1], found[4], int(found[1]) * 3600 + int(found[2]) * 60 + int(found[3]))
