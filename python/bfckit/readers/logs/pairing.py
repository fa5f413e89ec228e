"""Tells which request each report of a tangle answers. Where several may, only what they share is known."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from typing import Any

from bfckit._core.log_scanner import Message
from bfckit.readers.logs.attempt import Attempt
from bfckit.readers.logs.figures import Figures, figures_in, shared_figures
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.matching import possible_partners
from bfckit.readers.logs.pool_report import BIN_COUNT, PoolReport, bin_of
from bfckit.readers.logs.sizes import GRANULE, Size, agree, as_request, may_be_within
from bfckit.readers.logs.text import name_in
from bfckit.readers.logs.untangle import FoundHeap, Line, Tangle


def untangle(messages: list[Message], attempts: list[Attempt]) -> list[Figures]:
    """Return the figures of each attempt, in their order."""
    tangle = Tangle(messages)
    turns = [turn for turn, _ in tangle.lines[Part.REQUEST]]
    has_chunks = any(message.kind is Part.CHUNKS for message in messages)
    readings: list[list[Figures]] | None
    if has_chunks:
        readings = _readings_of_reports(tangle, attempts, turns)
    else:
        bars = [(turn, Figures(others={"bar": bar})) for turn, (bar,) in tangle.lines[Part.BAR]]
        readings = _paired([[[bar] * (at > turn) for at, bar in bars] for turn in turns])
    readings = readings or [[] for _ in attempts]
    return [replace(shared_figures(each), lists_chunks=has_chunks) for each in readings]


def _paired(table: list[list[list[Figures]]]) -> list[list[Figures]] | None:
    """From what each request would have with each report, keep the pairs that leave none of either alone."""
    if any(len(row) != len(table) for row in table):
        return None
    partners = possible_partners([[rank for rank, cell in enumerate(row) if cell] for row in table])
    if partners is None:
        return None
    return [[each for rank in own for each in row[rank]] for row, own in zip(table, partners, strict=True)]


def _readings_of_reports(tangle: Tangle, attempts: list[Attempt], turns: list[int]) -> list[list[Figures]]:
    reports = tangle.heaps()
    if tangle.has_every_bin or not tangle.lines[Part.BIN]:
        # Where the true heap has lost a line, others' regions may pass for it.
        complete = [heaps if tangle.has_every_chunk else [] for heaps in reports]
        table = []
        for attempt, turn in zip(attempts, turns, strict=True):
            start = _start(tangle, attempt, turn)
            row = []
            for rank, heaps in enumerate(complete):
                cell = [each for heap in heaps for each in _answer(tangle, heap, attempt.request, start)]
                if not heaps and tangle.lines[Part.IN_USE][rank][0] > start:
                    cell = [figures_in(report) for report in tangle.totals(rank)]
                row.append(cell)
            table.append(row)
        if readings := _paired(table):
            return readings
    heaps = [heap for heaps in reports for heap in heaps if tangle.has_every_chunk or len(heap.regions) == 1]
    return [_between(*pair, rank, heaps, tangle) for rank, pair in enumerate(pairwise([*turns, 1 << 62]))]


def _start(tangle: Tangle, attempt: Attempt, turn: int) -> int:
    """Return the turn of the last line that is surely this request's."""
    for at, (text,) in tangle.lines[Part.ALLOCATOR]:
        if at > turn and name_in(text) == attempt.allocator_name:
            return at
    return turn


def _answer(tangle: Tangle, heap: FoundHeap, request: Size | None, start: int) -> list[Figures]:
    """Return the heap's figures with the least and the most padding, if it can have refused the request."""
    request, named = request or (0, 0), heap.report.first(Part.POOL_SUMMARY)
    holes = set(heap.holes[heap.holes >= GRANULE << bin_of(request[0])].tolist())
    if (named and not agree(as_request(named), request)) or start > heap.chunks_turn:
        return []
    if not may_be_within((max(holes, default=0), 0), request):
        return []
    end = heap.chunks_turn
    if len(tangle.lines[Part.REQUEST_BIN]) == tangle.report_count:
        own = [
            turn
            for turn, (size,) in tangle.lines[Part.REQUEST_BIN]
            if start < turn < end and agree(as_request(size), request)
        ]
        listed = {size for turn, (size,) in tangle.lines[Part.HOLE_IN_BIN] if own and own[0] < turn < end}
        if not own or not all(any(agree(size, (hole, 0)) for size in listed) for hole in holes):
            return []
        end = own[-1]
    choices = _in_order(heap.bin_lines, start, end)
    if not all(choices):
        return []
    by_request = [sorted((values for _, values in lines), key=lambda line: line[-1]) for lines in choices]
    return [_with_padding(heap, [lines[at] for lines in by_request]) for at in (0, -1)]


def _in_order(choices: list[list[Line]], start: int, end: int) -> list[list[Line]]:
    """Keep the lines of each bin that can have come after the bin before, and before the next."""
    kept = []
    for lines in choices:
        kept.append([line for line in lines if line[0] > start])
        start = kept[-1][0][0] if kept[-1] else start
    for lines in reversed(kept):
        lines[:] = [line for line in lines if line[0] < end]
        end = lines[-1][0] if lines else end
    return kept


def _with_padding(heap: FoundHeap, bin_lines: list[list[Any]]) -> Figures:
    padding = PoolReport.of({Part.BIN: bin_lines}).padding()
    return replace(heap.figures, sizes=heap.figures.sizes | ({"padding_bytes": padding} if padding else {}))


def _between(turn: int, next_turn: int, rank: int, heaps: list[FoundHeap], tangle: Tangle) -> list[Figures]:
    """Where lines are lost, order proves nothing: a request must have its Bin lines to itself."""
    start, stop = (bisect_left(tangle.lines[Part.BIN], (at,)) for at in (turn, next_turn))
    lines = [values for _, values in tangle.lines[Part.BIN][start:stop]]
    if start != BIN_COUNT * rank or [bin_of(line[0]) for line in lines] != list(range(BIN_COUNT)):
        return []
    return [
        _with_padding(heap, lines)
        for heap in heaps
        if heap.chunks_turn > turn and all(heap.bins.surplus(line) == 0 for line in lines)
    ]
