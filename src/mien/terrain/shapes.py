"""Laying shapes of any size over a Terrain, a column of cells at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from mien.errors import MienError
from mien.maths import Point
from mien.terrain.cells import FULL, MAX_CELLS, PARTLY, Terrain, fills
from mien.terrain.geometry import TOUCH, WALL, Box, Piece, clip, piece_of

#: For all the shapes of a map together: the columns that they cross, and the cells that they cover.
MAX_COLUMNS, MAX_COVERED = 1_000_000, 8 * MAX_CELLS


class Trapezoid(NamedTuple):
    #: Anticlockwise from the bottom left. Its left and right sides are upright.
    corners: Sequence[Point]
    kind: int = WALL
    is_low: bool = False
    #: With a cost it is ground, and no wall. It has the cells whose middles are in it.
    cost: float | None = None

    def shifted(self, dx: float, dy: float) -> "Trapezoid":
        return self._replace(corners=[(x + dx, y + dy) for x, y in self.corners])

    def whole(self) -> Piece | None:
        piece = piece_of(self.corners, self.kind)
        return piece and piece._replace(is_low=self.is_low)

    def cut(self, box: Box) -> Piece | None:
        """The part of it that is in a cell."""
        whole = self.whole()
        if whole is None or whole.slants:
            return self._replace(corners=clip(self.corners, box)).whole()
        low, high = map(max, box[:2], whole[:2]), map(min, box[2:], whole[2:4])
        return Piece._make((*low, *high, *whole[4:]))

    def heights(self, x: float) -> Point:
        (left, low), (right, to_low), (_, to_high), (_, high) = self.corners
        part = (min(max(x, left), right) - left) / (right - left)
        return low + (to_low - low) * part, high + (to_high - high) * part


class Shapes:
    """One of a Terrain's sources. Each cell has its own part of a shape, and can be dug alone."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._by_column = defaultdict[int, list[tuple[range, Trapezoid]]](list)
        self._columns = self._covered = 0
        terrain.sources.append(self)

    def __call__(self, column: int, row: int) -> Iterator[Piece]:
        box = self._terrain.box(column, row)
        for rows, shape in self._by_column.get(column, ()):
            if row in rows and (piece := shape.cut(box)) and not fills(piece, box):
                yield piece

    def expect(self, shape: Trapezoid, count: int = 1) -> None:
        """Call for every shape before adding any, so that too many are refused at once."""
        (left, low), (right, to_low), (_, to_high), (_, high) = shape.corners
        terrain = self._terrain
        columns = min((right - left) / terrain.cell_width + 1, terrain.columns) * count
        rows = min(max(high - low, to_high - to_low) / terrain.cell_height, terrain.rows)
        self._columns += ceil(columns)
        self._covered += ceil(columns * rows)
        if self._columns > MAX_COLUMNS or self._covered > MAX_COVERED:
            raise MienError(
                f"A Grid's objects, and its tiles that stick out of their cells, can together "
                f"cross {MAX_COLUMNS:,} columns and cover {MAX_COVERED:,} cells. These are more."
            )

    def add(self, shape: Trapezoid) -> None:
        terrain = self._terrain
        if not (whole := shape.whole()):
            return
        beyond = -whole.left, -whole.bottom, whole.right - terrain.width, whole.top - terrain.height
        if shape.cost is None and max(beyond) > TOUCH:
            terrain.beyond.append(whole)
        columns = terrain.cells_under(whole[:4])[0]
        for column in range(max(columns.start, 0), min(columns.stop, terrain.columns)):
            left, _, right, _ = terrain.box(column, 0)
            if shape.cost is None:
                is_across = whole.left < left + TOUCH and whole.right > right - TOUCH
                self._add_wall(shape, column, shape.heights(left), shape.heights(right), is_across)
            elif whole.left <= (middle := (left + right) / 2) < whole.right:
                low, high = (y / terrain.cell_height - 0.5 for y in shape.heights(middle))
                terrain.planes[3][_rows(ceil(low), ceil(high)), column] = terrain.cost_id(
                    shape.cost
                )

    def _add_wall(
        self, shape: Trapezoid, column: int, left: Point, right: Point, is_across: bool
    ) -> None:
        """`left` and `right` are its bottom and top, at each side of the column."""
        height, (fill, opaque, is_mixed, _) = self._terrain.cell_height, self._terrain.planes
        lows, highs = (left[0], right[0]), (left[1], right[1])
        met = _rows(floor((min(lows) + TOUCH) / height), floor((max(highs) - TOUCH) / height) + 1)
        full = _rows(ceil((max(lows) - TOUCH) / height), floor((min(highs) + TOUCH) / height))
        if not (is_across and shape.kind == WALL and full.start < full.stop):
            full = slice(met.start, met.start)
        for plane in () if shape.kind != WALL else (fill,) if shape.is_low else (fill, opaque):
            np.maximum(plane[met, column], PARTLY, out=plane[met, column])
            plane[full, column] = FULL
        is_mixed[met.start : full.start, column] = is_mixed[full.stop : met.stop, column] = True
        self._by_column[column].append((range(met.start, met.stop), shape))


def _rows(start: int, stop: int) -> slice:
    return slice(max(start, 0), max(stop, 0))
