"""What casts shadows: the walls that `Space.raycast` would hit, as convex pieces."""

import heapq
import math
import struct
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from mien.maths import Point
from mien.terrain.cells import FULL, PARTLY, Terrain
from mien.terrain.geometry import WALL, Box, Piece
from mien.terrain.grid import Grid, legend_of, terrain_of

#: A piece as the shaders read it: its box, two slants, and a number if it is a Solid with a light.
PIECE = struct.Struct("11f")
#: The area in view is rounded out to this many cells, so that scrolling seldom rebuilds the pieces.
BLOCK = 4
#: The ways out of a wall. The diagonal ones are for a torch in the corner of a room.
STRAIGHT = (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)
DIAGONAL = tuple((dx * math.sqrt(0.5), dy * math.sqrt(0.5)) for dx in (1, -1) for dy in (1, -1))
#: As parts of a cell: how near a wall counts as on it, and how far off its face a light shines.
TOUCHING, STANDOFF = 1e-3, 0.1
MAX_REMEMBERED = 256
_NO_GRID = Terrain(0, 0, 32, 32)

#: A way out of a wall, and how far along it the light shines from.
Exit = tuple[Point, float]


def packed_piece(piece: Piece) -> bytes:
    one, other, *_ = *piece.slants, (0, 0, 1), (0, 0, 1)
    return PIECE.pack(*piece[:4], *one, *other, 0)


class Occluders:
    """Follows a Grid and its edits."""

    def __init__(self) -> None:
        self._grid: Grid | None = None
        self._source: tuple[Any, ...] = ()
        self._revision = 0
        self._start(_NO_GRID)

    def _start(self, terrain: Terrain) -> None:
        self._terrain = self._original = terrain
        self.cell_size = min(terrain.cell_width, terrain.cell_height)
        self._edits: dict[tuple[int, int], str] = {}
        self._beyond = [piece for piece in terrain.beyond if _stops_sight(piece)]
        #: By index, the packed pieces of cells that are partly wall.
        self._partial: dict[int, bytes] = {}
        #: For points in walls, their ways out that are no longer than a cell.
        self._exits: dict[Point, list[Exit]] = {}
        #: The cells that were last asked for, and their pieces.
        self._last: tuple[object, bytes] = None, b""

    def follow(self, grid: Grid | None) -> None:
        if grid is None:
            if self._grid:
                self._grid, self._source = None, ()
                self._start(_NO_GRID)
            return
        source = grid.rows, grid.size, grid.map, grid.layers, grid.solid, grid.low
        if grid is self._grid and source == self._source:
            edits = dict(islice(reversed(grid.edits.items()), grid.revision - self._revision))
        else:  # as after a load
            edits = grid.edits
            if source != self._source or not self._edits.keys() <= edits.keys():
                self._start(terrain_of(grid))
        self._grid, self._source, self._revision = grid, source, grid.revision
        if changed := [it for it in edits.items() if self._edits.get(it[0]) != it[1]]:
            self._edit(grid, changed)

    def _edit(self, grid: Grid, changed: list[tuple[tuple[int, int], str]]) -> None:
        if self._terrain is self._original:
            self._terrain = self._original.copy()
        terrain, legend = self._terrain, legend_of(grid)
        for (column, row), symbol in changed:
            if column < terrain.columns and row < terrain.rows:  # the map may have shrunk
                terrain.set(column, row, legend.pieces(symbol, terrain.box(column, row)), 1)
                self._partial.pop(terrain.index(column, row), None)
        self._edits.update(changed)
        columns, rows = zip(*(cell for cell, _ in changed))
        left, bottom, _, _ = terrain.box(min(columns) - 2, min(rows) - 2)
        _, _, right, top = terrain.box(max(columns) + 2, max(rows) + 2)
        for point in [(x, y) for x, y in self._exits if left < x < right and bottom < y < top]:
            del self._exits[point]
        self._last = None, b""

    def pieces_in(self, box: Box) -> bytes:
        """Those of the Grid, each packed as a `PIECE`."""
        terrain = self._terrain
        columns = _blocks(box[0], box[2], terrain.cell_width, terrain.columns)
        rows = _blocks(box[1], box[3], terrain.cell_height, terrain.rows)
        if (columns, rows) != self._last[0]:
            beyond = b"".join(map(packed_piece, self._beyond))
            self._last = (columns, rows), self._pieces_of(columns, rows) + beyond
        return self._last[1]

    def _pieces_of(self, columns: slice, rows: slice) -> bytes:
        """Full cells that are side by side make one piece."""
        terrain = self._terrain
        cells = terrain.planes[1][rows, columns]
        is_full = np.zeros((len(cells), cells.shape[1] + 1), bool)
        is_full[:, 1:] = cells == FULL
        flat = np.append(is_full, False)
        edges = (flat[1:] != flat[:-1]).nonzero()[0]
        row, column = np.divmod(edges.reshape(-1, 2), is_full.shape[1])
        runs = np.zeros((len(row), PIECE.size // 4), "f4")
        runs[:, 0:4:2] = (column + columns.start) * terrain.cell_width
        runs[:, 1:4:2] = (row + np.array([rows.start, rows.start + 1])) * terrain.cell_height
        row, column = np.divmod(np.flatnonzero(cells == PARTLY), max(cells.shape[1], 1))
        indexes = (
            row * terrain.stride + column + terrain.index(columns.start, rows.start)
        ).tolist()
        for index in set(indexes).difference(self._partial):
            walls = filter(_stops_sight, terrain.pieces(index))
            self._partial[index] = b"".join(map(packed_piece, walls))
        return runs.tobytes() + b"".join(map(self._partial.__getitem__, indexes))

    def exits(self, x: float, y: float, reach: float, solids: Sequence[Piece]) -> list[Exit] | None:
        """The shortest ways out of the wall that a point is in or on. None if there is no wall."""
        touching = self.cell_size * TOUCHING
        if not solids and (x, y) in self._exits:
            return self._exits[x, y]
        piece = self._piece_at(x + touching, y + touching, solids)
        if (piece := piece or self._piece_at(x - touching, y - touching, solids)) is None:
            return None
        near = self._shortest(STRAIGHT, piece, x, y, self.cell_size, solids)
        if near and not solids:
            if len(self._exits) >= MAX_REMEMBERED:
                self._exits.clear()
            self._exits[x, y] = near
        return near or self._shortest(STRAIGHT + DIAGONAL, piece, x, y, reach, solids)

    def _shortest(
        self,
        ways: Sequence[Point],
        start: Sequence[Any],
        x: float,
        y: float,
        reach: float,
        solids: Sequence[Piece],
    ) -> list[Exit]:
        """No way leads off the Grid, since a torch in an outer wall is there for the inside."""
        width, height = self._terrain.width, self._terrain.height
        is_on_grid, touching = 0 <= x <= width and 0 <= y <= height, self.cell_size * TOUCHING
        ahead = sorted([(_way_through(start, x, y, way), way) for way in ways])
        found: list[Exit] = []
        while ahead and ahead[0][0] <= reach:
            distance, way = heapq.heappop(ahead)
            beyond = distance + 2 * touching
            to_x, to_y = x + way[0] * beyond, y + way[1] * beyond
            if piece := self._piece_at(to_x, to_y, solids):
                heapq.heappush(ahead, (max(_way_through(piece, x, y, way), beyond), way))
            elif not is_on_grid or (0 < to_x < width and 0 < to_y < height):
                found.append((way, beyond + self.cell_size * STANDOFF))
                reach = min(reach, distance + touching)
        return found

    def _piece_at(self, x: float, y: float, solids: Sequence[Piece]) -> Sequence[Any] | None:
        """A Piece, or only the box of a full cell."""
        terrain, others = self._terrain, solids
        if 0 <= x < terrain.width and 0 <= y < terrain.height:
            column, row = int(x / terrain.cell_width), int(y / terrain.cell_height)
            fill = terrain.opaque[index := (row + 1) * terrain.stride + column + 1]
            if fill == FULL:
                return terrain.box(column, row)
            if fill:
                others = [*filter(_stops_sight, terrain.pieces(index)), *solids]
        else:
            others = [*self._beyond, *solids]
        for piece in others:
            is_in_box = piece.left <= x <= piece.right and piece.bottom <= y <= piece.top
            if is_in_box and all(nx * x + ny * y <= d for nx, ny, d in piece.slants):
                return piece
        return None


def _stops_sight(piece: Piece) -> bool:
    return piece.kind == WALL and not piece.is_low


def _way_through(piece: Sequence[Any], x: float, y: float, way: Point) -> float:
    """How far it is from a point to a piece's far side."""
    dx, dy = way
    across: float = (piece[2 if dx > 0 else 0] - x) / dx if dx else math.inf
    up: float = (piece[3 if dy > 0 else 1] - y) / dy if dy else math.inf
    distance = across if across < up else up
    for nx, ny, d in piece[4] if len(piece) > 4 else ():
        if (rate := nx * dx + ny * dy) > 0:
            distance = min(distance, (d - nx * x - ny * y) / rate)
    return distance


def _blocks(low: float, high: float, size: float, count: int) -> slice:
    first, last = math.floor(low / size / BLOCK), math.floor(high / size / BLOCK)
    return slice(min(max(first * BLOCK, 0), count), min(max((last + 1) * BLOCK, 0), count))
