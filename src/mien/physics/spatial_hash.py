"""Finding, among many boxes, those that meet another."""

from collections.abc import Collection, Iterable, Sequence
from math import floor
from operator import itemgetter
from statistics import median_low
from typing import Any

#: Left, bottom, right and top; a number to sort by; and whatever else.
Item = tuple[Any, ...]
#: Up to this many boxes are quicker to go through than to look up.
FEW = 6
#: This many questions are quicker to answer by going through all the boxes than by sorting them.
SCANS = 3
_BY_NUMBER = itemgetter(4)


class SpatialHash:
    """A loose grid. Each box is in the one bucket of its bottom left corner.

    Boxes that are much larger than most have a grid of their own.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self.items: Collection[Item] = items
        self.size, self._by_number = 64.0, dict[int, Item]()
        self._buckets: dict[tuple[int, int], list[Item]] = {}
        self._larger: SpatialHash | None = None
        #: The longest side of any box in a bucket.
        self._longest = 0.0
        self._scans_left = SCANS if len(items) > FEW else -1
        if len(items) > FEW:
            sample = items[:: len(items) // 16 + 1]
            self.size = 5 * median_low(max(i[2] - i[0], i[3] - i[1]) for i in sample) or self.size

    def replace(self, number: int, new: Item | None) -> None:
        """Add, move or take out one item."""
        if not self._by_number:
            self._by_number = {item[4]: item for item in self.items}
            self.items = self._by_number.values()
        old = self._by_number.pop(number, None)
        if new:
            self._by_number[number] = new
        if not self._buckets:  # it has not been sorted, and may by now have enough to be
            if self._scans_left < 0 and len(self.items) > FEW:
                self._scans_left = SCANS
            return
        if old and old in (bucket := self._buckets.get(self._key(old), [])):
            bucket.remove(old)
        elif old and self._larger:
            self._larger.replace(number, None)
        self._fill([new] if new else [])

    def _key(self, item: Item) -> tuple[int, int]:
        return floor(item[0] / self.size), floor(item[1] / self.size)

    def _fill(self, items: Iterable[Item]) -> None:
        size, buckets, longest, larger = self.size, self._buckets, self._longest, []
        for item in items:
            left, bottom = item[0], item[1]
            if item[2] - left > longest or item[3] - bottom > longest:
                if (side := max(item[2] - left, item[3] - bottom)) > size:
                    larger.append(item)
                    continue
                longest = side
            if (key := (floor(left / size), floor(bottom / size))) in buckets:
                buckets[key].append(item)
            else:
                buckets[key] = [item]
        self._longest = longest
        if self._larger:
            for item in larger:
                self._larger.replace(item[4], item)
        elif larger:
            self._larger = SpatialHash(larger)

    def meeting(self, left: float, bottom: float, right: float, top: float) -> list[Item]:
        """The items that overlap or touch this box, by their numbers."""
        if self._scans_left >= 0:
            self._scans_left -= 1
            if self._scans_left < 0:
                self._larger = None
                self._fill(self.items)
        near, buckets, size = self.items, self._buckets, self.size
        if buckets:
            longest = self._longest * 1.001  # for rounding
            first, last = floor((left - longest) / size), floor(right / size)
            low, high = floor((bottom - longest) / size), floor(top / size)
            if (last - first + 1) * (high - low + 1) <= len(near):
                near = inside = (
                    self._larger.meeting(left, bottom, right, top) if self._larger else []
                )
                while first <= last:  # a range takes longer to make than most of these loops run
                    row = low
                    while row <= high:
                        inside += buckets.get((first, row), ())
                        row += 1
                    first += 1
        found = []
        for item in near:
            if item[0] <= right and item[2] >= left and item[1] <= top and item[3] >= bottom:
                found.append(item)
        if len(found) > 1:
            found.sort(key=_BY_NUMBER)
        return found
