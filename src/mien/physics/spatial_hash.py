"""Finding, among many boxes, those that meet another."""

from collections.abc import Sequence
from statistics import median
from typing import Any

#: Up to this many boxes are quicker to go through than to look up.
FEW = 6
#: A box that covers more buckets than this is tried at every look-up instead.
MANY_BUCKETS = 64


class SpatialHash:
    """Never changes. Each item is a tuple that starts with its left, bottom, right and top."""

    def __init__(self, items: Sequence[tuple[Any, ...]]) -> None:
        self.items = items
        self._buckets: dict[tuple[float, float], list[int]] = {}
        self._large: list[int] = []
        self.size = 64.0
        if len(items) > FEW:
            sample = items[:: len(items) // 16 + 1]
            self.size = 2 * median(i[2] - i[0] + i[3] - i[1] for i in sample) or self.size
            self._fill()

    def _fill(self) -> None:
        size, buckets = self.size, self._buckets
        for number, item in enumerate(self.items):
            low, high = (item[0] // size, item[1] // size), (item[2] // size, item[3] // size)
            for key in (low,) if low == high else _keys(low, high, MANY_BUCKETS):
                if key in buckets:
                    buckets[key].append(number)
                else:
                    buckets[key] = [number]
            if low != high and _count(low, high) > MANY_BUCKETS:
                self._large.append(number)

    def meeting(self, left: float, bottom: float, right: float, top: float) -> list[Any]:
        """The items that overlap or touch this box, in the order that they were given."""
        items, size, buckets = self.items, self.size, self._buckets
        if buckets:
            low, high = (left // size, bottom // size), (right // size, top // size)
            if low == high and not self._large:
                return [
                    item
                    for number in buckets.get(low, ())
                    if (item := items[number])[0] <= right
                    and item[2] >= left
                    and item[1] <= top
                    and item[3] >= bottom
                ]
            if keys := _keys(low, high, len(items)):
                numbers = set(self._large)
                for key in keys:
                    if key in buckets:
                        numbers.update(buckets[key])
                items = [items[number] for number in sorted(numbers)]
        return [
            i for i in items if i[0] <= right and i[2] >= left and i[1] <= top and i[3] >= bottom
        ]


def _count(low: tuple[float, float], high: tuple[float, float]) -> float:
    return (high[0] - low[0] + 1) * (high[1] - low[1] + 1)


def _keys(low: Any, high: Any, most: int) -> Sequence[tuple[float, float]]:
    """The buckets from one to another, or none if there are too many."""
    (left, bottom), (right, top) = low, high
    count = (right - left + 1) * (top - bottom + 1)
    if count <= 2:
        return low, high
    columns, rows = range(int(left), int(right) + 1), range(int(bottom), int(top) + 1)
    return [(column, row) for column in columns for row in rows] if count <= most else ()
