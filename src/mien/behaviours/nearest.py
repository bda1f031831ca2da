"""Going through a crowd from the nearest outward, with no work for those that are not reached."""

from collections.abc import Iterator
from functools import cached_property
from heapq import heappop, heappush
from math import sqrt
from operator import itemgetter
from typing import Any

from mien import Entity
from mien.behaviours.shadows import Shadow, hides
from mien.maths import Point

#: The most that a tree holds without being split.
LEAF = 16


class Tree:
    """A k-d tree of one or more points, which is split only where it is searched."""

    def __init__(self, points: list[tuple[float, float, Entity]]) -> None:
        xs, ys, entities = zip(*points)
        self.points, self.first = points, min(entities)
        self.box = min(xs), min(ys), max(xs), max(ys)

    @cached_property
    def split(self) -> tuple[int, float, "Tree", "Tree"]:
        """An axis, the median along it, and the lower and the upper half."""
        left, bottom, right, top = self.box
        axis, half = 0 if right - left > top - bottom else 1, len(self.points) // 2
        points = sorted(self.points, key=itemgetter(axis))
        return axis, points[half][axis], Tree(points[:half]), Tree(points[half:])

    def outward(
        self, eye: Point, reach: float, shadows: list[Shadow]
    ) -> Iterator[tuple[Entity, Point]]:
        """Those in reach and in no shadow, by distance and then id. `shadows` may grow meanwhile.

        It is a best-first search, in which a tree has the least distance and id that it could hold.
        """
        x, y = eye
        heap: list[tuple[float, Entity, Any]] = [(0, self.first, self)]
        while heap:
            _, entity, it = heappop(heap)
            if type(it) is tuple:
                if not (shadows and hides(shadows, dx := it[0] - x, dy := it[1] - y, dx, dy)):
                    yield entity, it
                continue
            left, bottom, right, top = it.box
            if shadows and hides(shadows, left - x, bottom - y, right - x, top - y):
                continue
            while len(it.points) > LEAF:
                axis, median, lower, upper = it.split
                it, far = (lower, upper) if eye[axis] <= median else (upper, lower)
                left, bottom, right, top = far.box
                dx = left - x if x < left else x - right if x > right else 0.0
                dy = bottom - y if y < bottom else y - top if y > top else 0.0
                if (distance := sqrt(dx * dx + dy * dy)) <= reach:
                    heappush(heap, (distance, far.first, far))
            for to_x, to_y, entity in it.points:
                dx, dy = to_x - x, to_y - y
                if (distance := sqrt(dx * dx + dy * dy)) <= reach:
                    heappush(heap, (distance, entity, (to_x, to_y)))
