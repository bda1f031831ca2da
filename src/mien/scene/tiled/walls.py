"""A map's tiles and objects as walls, and as ground that has a cost."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mien.maths import Point, direction
from mien.scene.tiled.layers import MapLayer
from mien.scene.tiled.objects import MapObject, Shape
from mien.scene.tiled.tilesets import ID_BITS
from mien.terrain.cells import THIN, Array, Cell, Terrain, fills
from mien.terrain.geometry import LADDER, ONE_WAY, TOUCH, WALL, Piece, trapezoids
from mien.terrain.shapes import Shapes, Trapezoid
from mien.terrain.symbols import check_cost

_KINDS = {"oneway": ONE_WAY, "onewayplatform": ONE_WAY, "ladder": LADDER}


class _Tile(NamedTuple):
    """What one tile id adds to a cell, as it lies in the bottom left one."""

    cell: Cell
    has_cost: bool
    inside: list[Trapezoid]
    #: If any of its shapes leaves the cell, they are all here, and are added as objects are.
    outside: list[Trapezoid]


class LayerWalls:
    """One layer's part of a Terrain. Making one only counts its shapes, and `add` does the work.

    `tile_of` gives a tile id's object, in the bottom left cell. `cost` is the layer's, or None.
    """

    def __init__(
        self,
        terrain: Terrain,
        shapes: Shapes,
        layer: MapLayer,
        cost: object,
        corner: tuple[int, int],
        tile_of: Callable[[int], MapObject],
    ) -> None:
        self._terrain, self._shapes, self._layer, self._cost = terrain, shapes, layer, cost
        self._tile = cache(lambda gid: self._read(tile_of(gid)) if gid & ID_BITS else _NO_TILE)
        self._objects = [shape for found in layer.objects for shape in self._shapes_of(found)]
        for shape in self._objects:
            shapes.expect(shape)
        #: For each block: its first row and column, its tile ids, and which different ones it has.
        self._blocks: list[tuple[int, int, Array, Array]] = []
        for block in layer.blocks:
            gids = np.asarray(block.gids).reshape(block.height, block.width)[::-1]
            row, column = corner[1] - block.top - block.height, block.left - corner[0]
            rows = slice(max(-row, 0), max(terrain.rows - row, 0))
            gids = gids[rows, max(-column, 0) : max(terrain.columns - column, 0)]
            used, counts = np.unique(gids, return_counts=True)
            self._blocks += [(max(row, 0), max(column, 0), gids, used)] if gids.size else []
            for gid, count in zip(used.tolist(), counts.tolist()):
                for shape in self._tile(gid).outside:
                    shapes.expect(shape, count)
        #: The ids of the tiles that have pieces. Untouched parts of it take no memory.
        self._gids = np.zeros((terrain.rows, terrain.columns) if layer.blocks else (0, 0), "u4")

    def add(self) -> None:
        for shape in self._objects:
            self._shapes.add(shape)
        for block in self._blocks:
            self._add_block(*block)
        if self._blocks:
            self._terrain.sources.append(self._pieces)

    def _add_block(self, row: int, column: int, gids: Array, used: Array) -> None:
        terrain, tiles = self._terrain, [self._tile(gid) for gid in used.tolist()]
        window = slice(row, row + gids.shape[0]), slice(column, column + gids.shape[1])
        which = np.searchsorted(used, gids)
        table = np.array([(*tile.cell, tile.has_cost, bool(tile.outside)) for tile in tiles], "u1")
        *walls, cost_ids, has_cost, sticks_out = (values[which] for values in table.T)
        for plane, values in zip(terrain.planes, walls):
            np.maximum(plane[window], values, out=plane[window])
        np.copyto(self._gids[window], gids, where=walls[2] > 0)
        np.copyto(terrain.planes[3][window], cost_ids, where=has_cost > 0)
        for up, across in np.argwhere(sticks_out).tolist():
            for shape in tiles[which[up, across]].outside:
                self._shapes.add(shape.shifted(*terrain.box(column + across, row + up)[:2]))

    def _pieces(self, column: int, row: int) -> Iterator[Piece]:
        box = self._terrain.box(column, row)
        for shape in self._tile(self._gids.item(row, column)).inside:
            if (piece := shape.shifted(*box[:2]).cut(box)) and not fills(piece, box):
                yield piece

    def _read(self, tile: MapObject) -> _Tile:
        terrain, cost = self._terrain, self._cost_of(tile)
        shapes = [shape for shape in self._shapes_of(tile) if shape.cost is None]
        _, _, right, top = box = terrain.box(0, 0)
        corners = (corner for shape in shapes for corner in shape.corners)
        is_inside = all(-TOUCH < x < right + TOUCH and -TOUCH < y < top + TOUCH for x, y in corners)
        inside, outside = (shapes, []) if is_inside else ([], shapes)
        inside = [shape for shape in inside if shape.whole()]
        pieces = [piece for shape in inside if (piece := shape.cut(box))]
        return _Tile(terrain.cell_of(pieces, box, cost or 1), cost is not None, inside, outside)

    def _cost_of(self, found: MapObject) -> float | None:
        if (cost := found.properties.get("cost", self._cost)) is None:
            return None
        return check_cost(cost, f"A cost in the layer {self._layer.name!r:.60}")

    def _shapes_of(self, found: MapObject) -> Iterator[Trapezoid]:
        """A tile with no collision shapes, and no cost, is a wall as large as its image."""
        layer, own = self._layer, Shape(found.shape, found.points or _corners(found), "", {})
        if (cost := self._cost_of(found)) is not None:
            yield from (Trapezoid(corners, cost=cost) for corners in _parts(own, WALL))
        for shape in found.shapes or [own] * (cost is None):
            classes = [*map(_word, (shape.type, found.type, layer.type))]
            words = (*classes, *map(_word, reversed(layer.path.split("/"))))
            kind = next((_KINDS[word] for word in words if word in _KINDS), WALL)
            yield from (Trapezoid(it, kind, "low" in classes) for it in _parts(shape, kind))


_NO_TILE = _Tile(Cell(), False, [], [])


def _parts(shape: Shape, kind: int) -> Iterable[list[Point]]:
    points = _oval(shape.points) if shape.shape in ("ellipse", "capsule") else shape.points
    if shape.shape == "text":
        return ()
    if shape.shape == "polyline":
        return (_line(*sorted(edge)) for edge in pairwise(points))
    if kind == ONE_WAY:  # only its top counts
        return (_line(corners[3], corners[2]) for corners in trapezoids(points))
    return trapezoids(points)


def _word(name: str) -> str:
    """However it is written: "One-way" or "one_way", "ladder" or "Ladders"."""
    return "".join(filter(str.isalpha, name)).lower().removesuffix("s")


def _corners(found: MapObject) -> list[Point]:
    cos, sin = direction(found.rotation)
    hw, hh = found.width / 2, found.height / 2
    offsets = (-hw, -hh), (hw, -hh), (hw, hh), (-hw, hh)
    return [(found.x + x * cos + y * sin, found.y - x * sin + y * cos) for x, y in offsets]


def _oval(box: list[Point]) -> list[Point]:
    """Twelve points on the ellipse in a box, which may be turned."""
    (ax, ay), (bx, by), (cx, cy), _ = box
    return [
        (
            round((ax + cx + (bx - ax) * cos + (cx - bx) * sin) / 2, 6),
            round((ay + cy + (by - ay) * cos + (cy - by) * sin) / 2, 6),
        )
        for cos, sin in map(direction, range(0, 360, 30))
    ]


def _line(a: Point, b: Point) -> list[Point]:
    """A sliver under a line from left to right, or beside one that goes straight up."""
    if b[0] - a[0] < THIN:
        return [a, (a[0] + THIN, a[1]), (a[0] + THIN, b[1]), (a[0], b[1])]
    return [(a[0], a[1] - THIN), (b[0], b[1] - THIN), b, a]
