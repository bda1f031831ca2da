"""Finding, among many boxes, those that meet another."""

from collections.abc import Sequence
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
    """A loose grid, which never changes. Each box is in the one bucket of its bottom left corner.

    Boxes that are much larger than most have a grid of their own.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self.items, self.size = items, 64.0
        self._buckets: dict[tuple[int, int], list[Item]] = {}
        self._larger: SpatialHash | None = None
        #: The longest side of any box in a bucket.
        self._longest = 0.0
        self._scans_left = SCANS if len(items) > FEW else -1
        if len(items) > FEW:
            sample = items[:: len(items) // 16 + 1]
            self.size = 5 * median_low(max(i[2] - i[0], i[3] - i[1]) for i in sample) or self.size

    def _fill(self) -> None:
        size, buckets, longest, larger = self.size, self._buckets, 0.0, []
        for item in self.items:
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
        self._longest, self._larger = longest * 1.001, SpatialHash(larger) if larger else None

    def meeting(self, left: float, bottom: float, right: float, top: float) -> list[Item]:
        """The items that overlap or touch this box, by their numbers."""
        if self._scans_left >= 0:
            self._scans_left -= 1
            if self._scans_left < 0:
                self._fill()
        near, buckets, size = self.items, self._buckets, self.size
        if buckets:
            first, last = floor((left - self._longest) / size), floor(right / size)
            low, high = floor((bottom - self._longest) / size), floor(top / size)
            if (last - first + 1) * (high - low + 1) <= len(near):
                near = self._larger.meeting(left, bottom, right, top) if self._larger else []
                while first <= last:  # a range takes longer to make than most of these loops run
                    row = low
                    while row <= high:
                        near += buckets.get((first, row), ())
                        row += 1
                    first += 1
        found = []
        for item in near:
            if item[0] <= right and item[2] >= left and item[1] <= top and item[3] >= bottom:
                found.append(item)
        if len(found) > 1:
            found.sort(key=_BY_NUMBER)
        return found
