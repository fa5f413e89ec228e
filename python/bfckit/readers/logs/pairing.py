"""Tells which request each heap of a tangle answers."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import pairwise

from bfckit._core.log_scanner import Message
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.pool_report import BIN_COUNT, PoolReport, bin_of
from bfckit.readers.logs.sizes import GRANULE, Size, agree, as_request, may_be_within
from bfckit.readers.logs.untangle import FoundHeap, Tangle


@dataclass(frozen=True)
class _Request:
    size: Size
    turn: int
    last_turn: int
    """Of the line that names its bin. The holes in that bin and then the chunks follow."""


def untangle(messages: list[Message], sizes: list[Size]) -> list[PoolReport | None]:
    """Return the report of each request, in their order, where it is whole."""
    tangle = Tangle(messages)
    heaps, turns = tangle.heaps(), [turn for turn, _ in tangle.lines[Part.REQUEST]]
    has_bins_or_none = tangle.has_every_bin or not tangle.lines[Part.BIN]
    if len(heaps) == len(sizes) == tangle.report_count and has_bins_or_none:
        paired = _pair(_requests(tangle, sizes, turns), heaps, tangle)
        if all(paired):
            return [heap.report for heap in paired if heap]
    return [
        _report_between(*pair, rank, heaps, tangle) for rank, pair in enumerate(pairwise([*turns, 1 << 62]))
    ]


def _requests(tangle: Tangle, sizes: list[Size], turns: list[int]) -> list[_Request]:
    unclaimed, requests = list(tangle.lines[Part.REQUEST_BIN]), []
    for size, turn in zip(sizes, turns, strict=True):
        own = next(
            (line for line in unclaimed if line[0] > turn and agree(as_request(line[1][0]), size)), None
        )
        unclaimed = [line for line in unclaimed if line is not own]
        requests.append(_Request(size, turn, own[0] if own else turn))
    return requests


def _pair(requests: list[_Request], heaps: list[FoundHeap], tangle: Tangle) -> list[FoundHeap | None]:
    """Give each heap the request that has waited longest, among those that it can have refused."""
    owners: dict[_Request, FoundHeap] = {}
    choices = {heap: _choices(heap, requests, tangle) for heap in heaps}

    def place(heap: FoundHeap, tried: set[_Request]) -> bool:
        for request in sorted(choices[heap], key=owners.__contains__):
            if request not in tried:
                tried.add(request)
                if request not in owners or place(owners[request], tried):
                    owners[request] = heap
                    return True
        return False

    for heap in sorted(heaps, key=lambda heap: heap.chunks_turn):
        place(heap, set())
    # Among equal requests only order can decide, and it is surest at the first line that tells heaps apart.
    for size in {request.size for request in owners}:
        equal = [request for request in requests if request.size == size and request in owners]
        in_order = sorted((owners[request] for request in equal), key=cmp_to_key(_lead))
        owners.update(zip(equal, in_order, strict=True))
    return [owners.get(request) for request in requests]


def _lead(heap: FoundHeap, other: FoundHeap) -> int:
    for (turn, line), (other_turn, other_line) in zip(heap.bin_lines, other.bin_lines, strict=False):
        if line[:5] != other_line[:5]:
            return turn - other_turn
    return heap.chunks_turn - other.chunks_turn


def _choices(heap: FoundHeap, requests: list[_Request], tangle: Tangle) -> list[_Request]:
    expected_turn, named = {}, heap.report.first(Part.POOL_SUMMARY)
    for request in requests:
        if named and not agree(as_request(named), request.size):
            continue
        holes = heap.holes[heap.holes >= GRANULE << bin_of(request.size[0])].tolist()
        turns = range(request.last_turn, heap.chunks_turn)
        listed = [size for turn, (size,) in tangle.lines[Part.HOLE_IN_BIN] if turn in turns]
        is_listed = all(any(agree(size, (hole, 0)) for size in listed) for hole in set(holes))
        is_refused = may_be_within((max(holes, default=0), 0), request.size)
        if turns and is_refused and (is_listed or not tangle.lines[Part.REQUEST_BIN]):
            expected_turn[request] = request.last_turn + len(holes) * len(requests)
    return sorted(expected_turn, key=expected_turn.__getitem__)


def _report_between(
    turn: int, next_turn: int, rank: int, heaps: list[FoundHeap], tangle: Tangle
) -> PoolReport | None:
    """Where lines are lost, order proves nothing: a request must have its Bin lines to itself."""
    start, stop = (bisect_left(tangle.lines[Part.BIN], (at,)) for at in (turn, next_turn))
    lines = [values for _, values in tangle.lines[Part.BIN][start:stop]]
    if start == BIN_COUNT * rank and [bin_of(line[0]) for line in lines] == list(range(BIN_COUNT)):
        for heap in heaps:
            if heap.chunks_turn > turn and all(heap.bins.surplus(line) == 0 for line in lines):
                heap.report.parts[Part.BIN] = lines
                return heap.report
    return None
