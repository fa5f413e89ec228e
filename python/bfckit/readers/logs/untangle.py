"""Separates the reports that several allocators printed at once. No line says whose it is.

Chunks chain into regions by address. Regions make a heap if they ascend in time and address, and add up
to one report's totals, to a line for each bin and to the summary by size.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bfckit._core.log_scanner import CHUNK_ROW_BYTES, Message
from bfckit.readers.logs.chunk_list import ROW, Bins
from bfckit.readers.logs.figures import Figures, figures_in
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.pool_report import BIN_COUNT, PoolReport
from bfckit.readers.logs.sizes import Size, agree, may_be_within

_MOST_STEPS = 20_000
"""Of the search for one heap."""
_LONGEST_PAUSE = 64
"""Lines of each other report between two regions of one."""
_MOST_HEAPS = 256
"""That are tried for one report."""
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
    regions: list[_Region]
    rows: NDArray[Any]
    bins: Bins
    bin_lines: list[list[Line]]
    """For each bin, the lines that may be its own."""

    @property
    def chunks_turn(self) -> int:
        return self.regions[0].first_turn

    @cached_property
    def holes(self) -> NDArray[np.int64]:
        return np.asarray(self.rows["size"][~self.rows["in_use"]])

    @cached_property
    def figures(self) -> Figures:
        """All but the padding, which depends on the choice of Bin lines."""
        report = PoolReport.of(self.report.parts)
        for region in self.regions:
            report.add(Part.REGION, [region.size])
            report.add(Part.CHUNKS, [bytes(region.rows), region.holders])
        figures = figures_in(report)
        figures.sizes.pop("padding_bytes", None)
        return figures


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
        listed = sum(len(region.rows) for region in self._regions) // CHUNK_ROW_BYTES
        self.has_every_chunk = listed >= sum(values[1] for _, values in self.lines[Part.BIN])
        self._stats = self._find_stats()

    def heaps(self) -> list[list[FoundHeap]]:
        """Return the heaps that each report may have. A region that one cannot do without is no other's."""
        reports = [self._find(rank) for rank in range(self.report_count)]
        for _ in reports:
            for own in filter(None, reports):
                needed = set.intersection(*(set(heap.regions) for heap in own))
                for other in reports:
                    if other is not own:
                        other[:] = [heap for heap in other if needed.isdisjoint(heap.regions)]
        # Among heaps that are alike, each report comes first to another.
        taken: set[_Region] = set()
        for own in filter(None, reports):
            own.sort(key=lambda heap: not taken.isdisjoint(heap.regions))
            taken.update(own[0].regions)
        return reports

    def totals(self, rank: int, after_turn: int = 0) -> list[PoolReport]:
        """Return the stats at a rank with each pool line that may be theirs."""
        stats, end = self._stats[rank], self.lines[Part.IN_USE][rank][0]
        lines = [(part, *line) for part in (Part.POOL, Part.POOL_SUMMARY) for line in self.lines[part]]
        reports = {}
        for part, turn, values in lines:
            report = PoolReport.of(stats | {part: [values]})
            line = report.pool_line()
            if line and after_turn < turn < end and agree(line[1], report.first(Part.LIMIT) or line[1]):
                reports[tuple(values)] = report
        return [*reports.values(), *[PoolReport.of(stats)] * (len(lines) < self.report_count)]

    def _find_stats(self) -> list[dict[Part, list[list[Any]]]]:
        """One thread writes its stats at once. If they are mixed all the same, only equal lines count."""
        at = {turn: (part, values) for part in _STATS for turn, values in self.lines[part]}
        blocks = [
            [at.get(turn + n) for n in range(-1, len(_STATS) - 1)] for turn, _ in self.lines[Part.IN_USE]
        ]
        if all(tuple(line and line[0] for line in block) == _STATS for block in blocks):
            return [{part: [values] for part, values in filter(None, block)} for block in blocks]
        shared = {
            part: [lines[0][1]]
            for part in _STATS
            if len(lines := self.lines[part]) == self.report_count > 0
            and all(v == lines[0][1] for _, v in lines)
        }
        # A report takes `InUse` for true only beside another total.
        return [shared | {Part.IN_USE: [values], Part.SUM: [values]} for _, values in self.lines[Part.IN_USE]]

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

    def _find(self, rank: int) -> list[FoundHeap]:
        """Return every heap that the report with the stats at this rank may have, or none if too many."""
        turn, (in_use,) = self.lines[Part.IN_USE][rank]
        found, tried = [], 0
        for regions in self._chains(in_use, turn):
            if not regions or tried == _MOST_HEAPS:
                return []
            reports = [each for each in self.totals(rank, regions[-1].last_turn) if _fits(each, regions)]
            tried += bool(reports)
            if not reports:
                continue
            rows = np.frombuffer(b"".join(region.rows for region in regions), ROW)
            bins = Bins.of(rows["size"], rows["in_use"])
            lines = self._bin_lines(bins, regions[0].first_turn)
            if self.has_every_bin and len(lines) < BIN_COUNT:
                continue
            for report in reports:
                report.parts[Part.BIN] = [choices[0][1] for choices in lines]
                found.append(FoundHeap(report, regions, rows, bins, lines))
        return [heap for heap in found if self._is_summarized(heap, turn)] or found

    def _chains(self, in_use: Size, end_turn: int) -> Iterator[list[_Region]]:
        """Yield the sequences of regions with so many bytes in use, and an empty one if there may be more."""
        regions = [region for region in self._regions if region.last_turn < end_turn]
        firsts = [region.first_turn for region in regions]
        pause = _LONGEST_PAUSE * self.report_count
        stack = [([region], 0) for region in reversed(regions)]
        steps = 0
        while stack and steps < _MOST_STEPS:
            chain, total = stack.pop()
            total += chain[-1].in_use_bytes
            if agree((total, 0), in_use):
                yield chain
            if may_be_within((total, 0), in_use):
                start, stop = (bisect_right(firsts, chain[-1].last_turn + n) for n in (0, pause))
                above = [region for region in regions[start:stop] if region.address > chain[-1].address]
                stack += [([*chain, region], total) for region in reversed(above)]
                steps += stop - start
        if stack:
            yield []

    def _bin_lines(self, bins: Bins, before_turn: int) -> list[list[Line]]:
        choices: dict[int, list[Line]] = {}
        for turn, values in self.lines[Part.BIN]:
            if turn < before_turn and bins.surplus(values) == 0:
                choices.setdefault(values[0], []).append((turn, values))
        return [choices[size] for size in sorted(choices)]

    def _is_summarized(self, heap: FoundHeap, end_turn: int) -> bool:
        sizes, counts = np.unique(heap.rows["size"][heap.rows["in_use"]], return_counts=True)
        unlisted = dict(zip(sizes.tolist(), counts.tolist(), strict=True))
        for turn, (size, total, _) in self.lines[Part.SIZE_COUNT]:
            is_in_turn = heap.regions[-1].last_turn < turn < end_turn
            if is_in_turn and size in unlisted and agree(total, (size * unlisted[size], 0)):
                del unlisted[size]
        return not unlisted


def _fits(report: PoolReport, regions: list[_Region]) -> bool:
    pool = sum(region.size for region in regions), 0
    free = pool[0] - sum(region.in_use_bytes for region in regions), 0
    return agree(report.pool() or pool, pool) and agree(report.first(Part.POOL_SUMMARY, 1) or free, free)
