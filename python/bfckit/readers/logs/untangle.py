"""Separates the reports that several allocators printed at once. No line says whose it is.

Chunks chain into regions by address. Regions make a heap if they follow one another in time and add up
to one report's totals. A heap's first Bin line then tells which request it answers.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from bfckit._core.log_scanner import CHUNK_ROW_BYTES, Message
from bfckit.readers.logs.chunk_list import ROW, Bins
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.pool_report import BIN_COUNT, PoolReport
from bfckit.readers.logs.sizes import GRANULE, Size, agree, may_be_within

_MOST_STEPS = 20_000
_LONGEST_PAUSE = 200
"""Lines of other reports between two regions of one."""
_STATS = [part for part in Part if Part.GROWTH <= part <= Part.BAR]

Line: TypeAlias = tuple[int, list[Any]]
"""The turn at which a message was printed, and its values."""


@dataclass(eq=False)
class _Region:
    first_turn: int
    last_turn: int = 0
    size: int = 0
    in_use_bytes: int = 0
    rows: bytearray = field(default_factory=bytearray)
    holders: dict[int, Any] = field(default_factory=dict)


@dataclass
class _Found:
    report: PoolReport
    bins: Bins
    start_turn: int
    chunks_turn: int
    largest_hole: int


def untangle(messages: list[Message], requests: list[Size | None]) -> list[PoolReport | None]:
    """Return the report of each request, in their order, where it is whole."""
    return _Tangle(messages).reports(requests)


class _Tangle:
    def __init__(self, messages: list[Message]) -> None:
        self._lines: dict[Part, list[Line]] = {part: [] for part in Part}
        self._regions: list[_Region] = []
        self._region_ending_at: dict[int, list[_Region]] = {}
        self._turn = self._steps = 0
        for message in messages:
            self._turn += 1
            if message.kind is Part.CHUNKS:
                self._chain(*message.values)
            else:
                self._lines[message.kind].append((self._turn, message.values))
        self._all_bin_lines = list(self._lines[Part.BIN])
        self._has_every_bin = len(self._all_bin_lines) == BIN_COUNT * len(self._lines[Part.IN_USE])

    def reports(self, requests: list[Size | None]) -> list[PoolReport | None]:
        turns = [turn for turn, _ in self._lines[Part.REQUEST]]
        found = [each for rank in range(len(self._lines[Part.IN_USE])) if (each := self._find(rank))]
        if len(found) != len(requests) or (self._all_bin_lines and not self._has_every_bin):
            return [self._report_between(*pair, found) for pair in pairwise([*turns, self._turn + 1])]
        reports: list[PoolReport | None] = [None] * len(requests)
        for each in sorted(found, key=lambda each: each.start_turn):
            for rank in range(bisect_right(turns, each.start_turn)):
                if reports[rank] is None and self._answers(each, requests[rank]):
                    reports[rank] = each.report
                    break
        return reports

    def _report_between(self, turn: int, next_turn: int, found: list[_Found]) -> PoolReport | None:
        """Where lines are lost, order proves nothing: a request must have its Bin lines to itself."""
        lines = [line for at, line in self._all_bin_lines if turn < at < next_turn]
        rank = sum(at < turn for at, _ in self._lines[Part.REQUEST])
        is_in_step = sum(at < turn for at, _ in self._all_bin_lines) == BIN_COUNT * rank
        if is_in_step and [line[0] for line in lines] == [GRANULE << index for index in range(BIN_COUNT)]:
            for each in found:
                if each.chunks_turn > turn and all(each.bins.surplus(line) == 0 for line in lines):
                    each.report.parts[Part.BIN] = lines
                    return each.report
        return None

    def _chain(self, data: bytes, holders: dict[int, Any]) -> None:
        for row, (address, size, in_use, ends_region) in enumerate(np.frombuffer(data, ROW).tolist()):
            self._turn += 1
            if self._region_ending_at.get(address):
                region = self._region_ending_at[address].pop(0)
                if not self._region_ending_at[address]:
                    del self._region_ending_at[address]
            else:
                self._regions.append(region := _Region(self._turn))
            if row in holders:
                region.holders[len(region.rows) // CHUNK_ROW_BYTES] = holders[row]
            region.rows += data[row * CHUNK_ROW_BYTES : (row + 1) * CHUNK_ROW_BYTES]
            region.last_turn, region.size = self._turn, region.size + size
            region.in_use_bytes += size * in_use
            if not ends_region:
                self._region_ending_at.setdefault(address + size, []).append(region)

    def _find(self, rank: int) -> _Found | None:
        """Find the heap of the report whose stats come at this rank."""
        turn, (in_use,) = self._lines[Part.IN_USE][rank]
        for regions in self._chains(in_use, turn):
            rows = np.frombuffer(b"".join(region.rows for region in regions), ROW)
            bins = Bins.of(rows["size"], rows["in_use"])
            bin_lines = self._bin_lines(bins, regions[0].first_turn)
            report = self._totals(rank, sum(region.size for region in regions))
            if report is None or (self._has_every_bin and len(bin_lines) < BIN_COUNT):
                continue
            for line in bin_lines:
                self._lines[Part.BIN].remove(line)
                report.add(Part.BIN, line[1])
            for region in regions:
                self._regions.remove(region)
                report.add(Part.REGION, [region.size])
                report.add(Part.CHUNKS, [bytes(region.rows), region.holders])
            hole = int((rows["size"] * ~rows["in_use"]).max())
            chunks_turn = regions[0].first_turn
            return _Found(report, bins, bin_lines[0][0] if bin_lines else chunks_turn, chunks_turn, hole)
        return None

    def _chains(self, in_use: Size, end_turn: int) -> Iterator[list[_Region]]:
        """Yield the sequences of regions with so many bytes in use, the earliest first."""
        regions = [region for region in self._regions if region.last_turn < end_turn]
        firsts = [region.first_turn for region in regions]
        stack: list[tuple[list[_Region], int]] = [([each], 0) for each in reversed(regions[:_MOST_STEPS])]
        while stack and self._steps < _MOST_STEPS:
            self._steps += 1
            chain, total = stack.pop()
            total += chain[-1].in_use_bytes
            if agree((total, 0), in_use):
                yield chain
            if may_be_within((total, 0), in_use):
                start, stop = (bisect_right(firsts, chain[-1].last_turn + n) for n in (0, _LONGEST_PAUSE))
                stack += [([*chain, each], total) for each in reversed(regions[start:stop])]

    def _bin_lines(self, bins: Bins, before_turn: int) -> list[Line]:
        chosen: dict[int, Line] = {}
        for line in self._lines[Part.BIN]:
            if line[0] < before_turn and line[1][0] not in chosen and bins.surplus(line[1]) == 0:
                chosen[line[1][0]] = line
        return list(chosen.values())

    def _totals(self, rank: int, pool: int) -> PoolReport | None:
        """Return the stats at a rank with a pool line that agrees, or None if there are only others."""
        stats = PoolReport()
        for part in _STATS:
            if len(self._lines[part]) == len(self._lines[Part.IN_USE]):
                stats.add(part, self._lines[part][rank][1])
        pool_lines = [
            (part, line) for part in (Part.POOL, Part.POOL_SUMMARY) for _, line in self._lines[part]
        ]
        for part, line in pool_lines[rank:] + pool_lines[:rank]:
            stats.parts[part] = [line]
            if (stated := stats.pool()) and agree(stated, (pool, 0)):
                return stats
            del stats.parts[part]
        return None if len(pool_lines) >= len(self._lines[Part.IN_USE]) else stats

    def _answers(self, found: _Found, request: Size | None) -> bool:
        lines = self._lines[Part.REQUEST_BIN]
        named = [size for turn, (size,) in lines if found.start_turn < turn < found.chunks_turn]
        if request is None or not named:
            return True
        return any(agree(size, request) for size in named) and may_be_within((found.largest_hole, 0), request)
