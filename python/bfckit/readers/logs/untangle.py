"""Separates the reports that several allocators printed at once. No line says whose it is.

Chunks chain into regions by address. Regions make a heap if they ascend in time and address, and add up
to one report's totals and to a line for each bin.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bfckit._core.log_scanner import CHUNK_ROW_BYTES, Message
from bfckit.readers.logs.chunk_list import ROW, Bins
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.pool_report import BIN_COUNT, PoolReport
from bfckit.readers.logs.sizes import Size, agree, may_be_within

_MOST_STEPS = 20_000
"""Of the search for one heap."""
_LONGEST_PAUSE = 64
"""Lines of each other report between two regions of one."""
_REACHES = (1 << 37, 1 << 64)
"""Regions that lie close together are the likeliest to be of one pool."""
_STATS = (Part.LIMIT, Part.IN_USE, Part.PEAK, Part.ALLOCATION_COUNT, Part.LARGEST_ALLOCATION)

Line: TypeAlias = tuple[int, list[Any]]
"""The turn at which a message was printed, and its values."""


@dataclass(eq=False)
class _Region:
    address: int
    first_turn: int
    last_turn: int = 0
    size: int = 0
    in_use_bytes: int = 0
    rows: bytearray = field(default_factory=bytearray)
    holders: dict[int, Any] = field(default_factory=dict)


@dataclass(eq=False)
class FoundHeap:
    report: PoolReport
    bins: Bins
    holes: NDArray[np.int64]
    bin_lines: list[Line]
    chunks_turn: int


class Tangle:
    def __init__(self, messages: list[Message]) -> None:
        self.lines: dict[Part, list[Line]] = {part: [] for part in Part}
        self._regions: list[_Region] = []
        self._regions_ending_at: dict[int, list[_Region]] = {}
        self._turn = 0
        for message in messages:
            if message.kind is Part.CHUNKS:
                self._chain(*message.values)
            else:
                self._turn += 1
                self.lines[message.kind].append((self._turn, message.values))
        self.report_count = len(self.lines[Part.IN_USE])
        self.has_every_bin = len(self.lines[Part.BIN]) == BIN_COUNT * self.report_count
        self._unclaimed_bins = list(self.lines[Part.BIN])

    def heaps(self) -> list[FoundHeap]:
        return [heap for rank in range(self.report_count) if (heap := self._find(rank))]

    def _chain(self, data: bytes, holders: dict[int, Any]) -> None:
        for row, (address, size, in_use, ends_region) in enumerate(np.frombuffer(data, ROW).tolist()):
            self._turn += 1
            region, *others = self._regions_ending_at.pop(address, None) or [_Region(address, self._turn)]
            if others:
                self._regions_ending_at[address] = others
            if not region.rows:
                self._regions.append(region)
            if row in holders:
                region.holders[len(region.rows) // CHUNK_ROW_BYTES] = holders[row]
            region.rows += data[row * CHUNK_ROW_BYTES : (row + 1) * CHUNK_ROW_BYTES]
            region.last_turn, region.size = self._turn, region.size + size
            region.in_use_bytes += size * in_use
            if not ends_region:
                self._regions_ending_at.setdefault(address + size, []).append(region)

    def _find(self, rank: int) -> FoundHeap | None:
        """Find the heap of the report whose stats come at this rank."""
        turn, (in_use,) = self.lines[Part.IN_USE][rank]
        for regions in (each for reach in _REACHES for each in self._chains(in_use, turn, reach)):
            pool = sum(region.size for region in regions)
            report = self._totals(rank, pool, pool - sum(region.in_use_bytes for region in regions))
            if report is None:
                continue
            rows = np.frombuffer(b"".join(region.rows for region in regions), ROW)
            bins, chunks_turn = Bins.of(rows["size"], rows["in_use"]), regions[0].first_turn
            if self.has_every_bin and len(_bin_lines(bins, self.lines[Part.BIN], chunks_turn)) < BIN_COUNT:
                continue
            lines = _bin_lines(bins, self._unclaimed_bins + self.lines[Part.BIN], chunks_turn)
            self._unclaimed_bins = [line for line in self._unclaimed_bins if line not in lines]
            report.parts[Part.BIN] = [values for _, values in lines]
            for region in regions:
                self._regions.remove(region)
                report.add(Part.REGION, [region.size])
                report.add(Part.CHUNKS, [bytes(region.rows), region.holders])
            holes = rows["size"][~rows["in_use"]]
            return FoundHeap(report, bins, holes, lines, chunks_turn)
        return None

    def _chains(self, in_use: Size, end_turn: int, reach: int) -> Iterator[list[_Region]]:
        """Yield the sequences of regions with so many bytes in use, the earliest first."""
        regions = [region for region in self._regions if region.last_turn < end_turn]
        firsts = [region.first_turn for region in regions]
        pause = _LONGEST_PAUSE * self.report_count
        stack = [([region], 0) for region in reversed(regions)]
        for _ in range(_MOST_STEPS):
            if not stack:
                return
            chain, total = stack.pop()
            total += chain[-1].in_use_bytes
            if agree((total, 0), in_use):
                yield chain
            if may_be_within((total, 0), in_use):
                start, stop = (bisect_right(firsts, chain[-1].last_turn + n) for n in (0, pause))
                above = [
                    region for region in regions[start:stop] if 0 < region.address - chain[-1].address < reach
                ]
                stack += [([*chain, region], total) for region in reversed(above)]

    def _totals(self, rank: int, pool: int, free: int) -> PoolReport | None:
        """Return the stats at a rank with a pool line that agrees, or None if there are only others."""
        turn = self.lines[Part.IN_USE][rank][0]
        block = [dict(self.lines[part]).get(at) for at, part in enumerate(_STATS, turn - 1)]
        report = PoolReport()
        if all(block):
            report.parts = {part: [values] for part, values in zip(_STATS, block, strict=True) if values}
        else:
            whole = [part for part in _STATS[:2] if len(self.lines[part]) == self.report_count]
            report.parts = {part: [self.lines[part][rank][1]] for part in whole}
        parts = (Part.POOL, Part.POOL_SUMMARY)
        pool_lines = sorted((at, part, values) for part in parts for at, values in self.lines[part])
        for _, part, values in pool_lines[rank:] + pool_lines[:rank]:
            report.parts[part] = [values]
            has_other_free = part is Part.POOL_SUMMARY and not agree(values[1], (free, 0))
            if (stated := report.pool()) and agree(stated, (pool, 0)) and not has_other_free:
                return report
            del report.parts[part]
        return None if len(pool_lines) >= self.report_count else report


def _bin_lines(bins: Bins, lines: list[Line], before_turn: int) -> list[Line]:
    chosen: dict[int, Line] = {}
    for turn, values in lines:
        if turn < before_turn and values[0] not in chosen and bins.surplus(values) == 0:
            chosen[values[0]] = turn, values
    return [chosen[size] for size in sorted(chosen)]
