"""What an allocator prints about its pool at one failure. Its parts repeat one another, and so check it."""

from collections.abc import Iterable
from operator import mul
from typing import Any

from bfckit._core.log_scanner import Message
from bfckit.model.failure import SizeCount
from bfckit.readers.logs.grammar import Part
from bfckit.readers.logs.sizes import GRANULE, Size, agree, may_be_within, sharper

BIN_COUNT = 21


def bin_of(size: int) -> int:
    return min(max(size // GRANULE, 1).bit_length(), BIN_COUNT) - 1


class PoolReport:
    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self.parts: dict[Part, list[list[Any]]] = {}
        for message in messages:
            self.add(message.kind, message.values)

    @classmethod
    def of(cls, parts: dict[Part, list[list[Any]]]) -> "PoolReport":
        report = cls()
        report.parts = dict(parts)
        return report

    def add(self, part: Part, values: list[Any]) -> None:
        self.parts.setdefault(part, []).append(values)

    def all(self, part: Part) -> list[list[Any]]:
        return self.parts.get(part, [])

    def first(self, part: Part, field: int = 0) -> Any:
        return self.parts[part][0][field] if part in self.parts else None

    def has_every_bin(self) -> bool:
        return len({line[0] for line in self.all(Part.BIN)}) == BIN_COUNT

    def bins_may_count_only_holes(self) -> bool:
        """So do the oldest releases, whose Bin lines also have other figures."""
        lines = self.all(Part.BIN)
        return not any(line[2] for line in lines) or any(len(line) < 6 for line in lines)

    def drop_foreign_tail(self) -> bool:
        """A cut may run from inside one report into the next, whose totals then differ from the bins."""
        listed, stated = self._sum_of_bins(4), self.in_use()
        if listed is None or stated is None:
            return False
        if self.has_every_bin():
            counts = self._counts_by_size()
            fits = agree(listed, stated) and (not counts or stated[1] or self._matches_bins(counts))
        else:
            fits = may_be_within(listed, stated)
        if not fits:
            self.parts = {part: lines for part, lines in self.parts.items() if part <= Part.BIN}
        return not fits

    def in_use(self) -> Size | None:
        total: Size | None = self.first(Part.SUM)
        stat: Size | None = self.first(Part.IN_USE)
        if stat and total:
            return sharper(stat, total) if agree(stat, total) else total
        # On its own, `InUse` may be the end of `MaxInUse`.
        return total or (stat if Part.LIMIT in self.parts or Part.PEAK in self.parts else None)

    def in_use_by_bins(self) -> Size | None:
        return self._sum_of_bins(4) if self.has_every_bin() else None

    def pool_by_bins(self) -> Size | None:
        return self._sum_of_bins(3) if self.has_every_bin() else None

    def chunk_count_by_bins(self) -> int | None:
        return sum(line[1] for line in self.all(Part.BIN)) if self.in_use_by_bins() else None

    def padding(self) -> Size | None:
        in_use = self.in_use_by_bins()
        if in_use is None:
            return None
        return sum(max(line[4][0] - line[5][0], 0) for line in self.all(Part.BIN)), 2 * in_use[1] + 1

    def pool_line(self) -> tuple[Size, Size, Size] | None:
        """Return the pool, the limit and what the limit has left, if they add up."""
        if Part.POOL in self.parts:
            pool, limit, left = self.parts[Part.POOL][0]
        elif Part.POOL_SUMMARY in self.parts:
            left, pool, limit = self.parts[Part.POOL_SUMMARY][0][3:]
        else:
            return None
        return (pool, limit, left) if agree((pool[0] + left[0], pool[1] + left[1]), limit) else None

    def pool(self) -> Size | None:
        line = self.pool_line()
        return line[0] if line else None

    def limit(self) -> Size | None:
        line = self.pool_line()
        if line:
            return line[1]
        stat: Size | None = self.first(Part.LIMIT)
        floor = self.first(Part.PEAK) or self.in_use()
        return stat if stat and floor and may_be_within(floor, stat) else None

    def size_counts(self) -> tuple[SizeCount, ...] | None:
        """Return the summary of used chunks by size, if no line of it is missing."""
        in_use, counts = self.in_use(), self._counts_by_size()
        # A rounded total could hide a missing line.
        if not counts or (in_use and in_use[1] >= GRANULE and not self._matches_bins(counts)):
            return None
        return tuple(SizeCount(size, counts[size]) for size in sorted(counts))

    def _counts_by_size(self) -> dict[int, int] | None:
        in_use, counts = self.in_use(), {}
        for size, total, printed_count in self.all(Part.SIZE_COUNT):
            counts[size] = round(total[0] / size) if 2 * total[1] < size else printed_count
            if not counts[size] or not agree(total, (size * counts[size], 0)):
                return None
        return counts if in_use and agree(in_use, (sum(map(mul, counts, counts.values())), 0)) else None

    def _matches_bins(self, counts: dict[int, int]) -> bool:
        chunks, totals = [0] * BIN_COUNT, [0] * BIN_COUNT
        for size, count in counts.items():
            chunks[bin_of(size)] += count
            totals[bin_of(size)] += size * count
        return self.has_every_bin() and all(
            line[2] == chunks[bin_of(line[0])] and agree(line[4], (totals[bin_of(line[0])], 0))
            for line in self.all(Part.BIN)
        )

    def _sum_of_bins(self, field: int) -> Size | None:
        lines = self.all(Part.BIN)
        if self.bins_may_count_only_holes():
            return None
        return sum(line[field][0] for line in lines), sum(line[field][1] for line in lines)
