"""What each cell of a Grid holds, worked out from its text or its map."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from mien import MienError
from mien.physics.geometry import (
    LADDER,
    ONE_WAY,
    TOUCH,
    WALL,
    Box,
    Piece,
    Point,
    clip,
    piece_of,
    trapezoids,
)
from mien.scene import MapLayer, MapObject, Shape, TiledMap

SYMBOLS = "#.-/\\H"
MAX_CELLS = 2**25
#: How much of a cell is wall.
EMPTY, FULL, PARTLY = range(3)
#: How thick a line is taken to be.
THIN = 0.01
_KINDS = {"oneway": ONE_WAY, "onewayplatform": ONE_WAY, "ladder": LADDER}


class Terrain:
    """Cells are numbered row by row from the bottom, with a border of empty ones all round."""

    def __init__(self, columns: int, rows: int, cell_width: float, cell_height: float) -> None:
        if columns * rows > MAX_CELLS:
            raise MienError(f"A Grid has at most {MAX_CELLS:,} cells, not {columns} by {rows}.")
        self.columns, self.rows, self.stride = columns, rows, columns + 2
        self.cell_width, self.cell_height = float(cell_width), float(cell_height)
        self.width, self.height = columns * self.cell_width, rows * self.cell_height
        self.fill = bytearray(self.stride * (rows + 2))
        #: For the cells that have anything but a full wall.
        self.pieces: dict[int, tuple[Piece, ...]] = {}
        #: Parts of a map that reach beyond its edge.
        self.beyond: list[Piece] = []

    def copy(self) -> "Terrain":
        other = Terrain(self.columns, self.rows, self.cell_width, self.cell_height)
        other.fill, other.pieces, other.beyond = self.fill.copy(), self.pieces.copy(), self.beyond
        return other

    def index(self, column: int, row: int) -> int:
        return (row + 1) * self.stride + column + 1

    def box(self, column: int, row: int) -> Box:
        width, height = self.cell_width, self.cell_height
        return column * width, row * height, (column + 1) * width, (row + 1) * height

    def cells_under(self, box: Sequence[float]) -> tuple[range, range]:
        """The columns and rows that a box overlaps, whether or not the grid has them."""
        width, height = self.cell_width, self.cell_height
        return (
            range(int((box[0] + TOUCH) // width), int((box[2] - TOUCH) // width) + 1),
            range(int((box[1] + TOUCH) // height), int((box[3] - TOUCH) // height) + 1),
        )

    def symbol(self, column: int, row: int) -> str:
        index = self.index(column, row)
        kinds = {piece.kind for piece in self.pieces.get(index, ())}
        return "#" if self.fill[index] else "H" if LADDER in kinds else "-" if kinds else "."

    def set(self, column: int, row: int, symbol: str) -> None:
        index, (left, bottom, right, top) = self.index(column, row), self.box(column, row)
        self.fill[index] = FULL if symbol == "#" else EMPTY
        self.pieces.pop(index, None)
        if symbol == "-":
            self._put(column, row, Piece(left, top - THIN, right, top, (), ONE_WAY))
        elif symbol == "H":
            self._put(column, row, Piece(left, bottom, right, top, (), LADDER))
        elif symbol in "/\\":
            peak = (right if symbol == "/" else left, top)
            self._put(column, row, piece_of([(left, bottom), (right, bottom), peak], WALL))

    def add(self, corners: Sequence[Point], kind: int) -> None:
        """A convex polygon, cut up by the cells, so that each can be dug on its own."""
        if not (whole := piece_of(corners, kind)):
            return
        corner = min(whole.right, self.width), min(whole.top, self.height)
        inside = max(whole.left, 0), max(whole.bottom, 0), *corner
        if math.dist(inside, whole[:4]) > TOUCH:
            self.beyond.append(whole)
        columns, rows = self.cells_under(inside)
        for row in rows:
            for column in columns:
                left, bottom, right, top = box = self.box(column, row)
                if whole.slants:
                    self._put(column, row, piece_of(clip(corners, box), kind))
                else:
                    low = max(left, whole.left), max(bottom, whole.bottom)
                    high = min(right, whole.right), min(top, whole.top)
                    self._put(column, row, Piece(*low, *high, (), kind))

    def _put(self, column: int, row: int, piece: Piece | None) -> None:
        if piece is None:
            return
        index, is_wall = self.index(column, row), piece.kind == WALL
        if is_wall and not piece.slants and math.dist(piece[:4], self.box(column, row)) < TOUCH:
            self.fill[index] = FULL
        else:
            self.pieces[index] = (*self.pieces.get(index, ()), piece)
            self.fill[index] = self.fill[index] or PARTLY * is_wall


@lru_cache(64)
def from_text(rows: tuple[str, ...], size: float) -> Terrain:
    for number, text in enumerate(rows, 1):
        if unknown := set(text).difference(SYMBOLS):
            raise MienError(
                f"Line {number} of a Grid has {min(unknown)!r}, not one of {' '.join(SYMBOLS)}"
            )
        if len(text) != len(rows[0]):
            raise MienError(
                f"Line {number} of a Grid has {len(text)} cells, and line 1 has {len(rows[0])}. "
                "In Python, write a \\ slope twice, or put r before the quote."
            )
    terrain = Terrain(len(rows[0]), len(rows), size, size)
    is_full = bytes(FULL * (code == ord("#")) for code in range(256))
    for row, text in enumerate(reversed(rows)):
        start = terrain.index(0, row)
        terrain.fill[start : start + len(text)] = text.encode().translate(is_full)
        for column, symbol in enumerate(text) if text.strip("#.") else ():
            if symbol not in "#.":
                terrain.set(column, row, symbol)
    return terrain


@lru_cache(64)
def from_map(tiles: TiledMap, names: tuple[str, ...]) -> Terrain:
    width, height = tiles.tile_width, tiles.tile_height
    terrain = Terrain(round(tiles.width / width), round(tiles.height / height), width, height)
    layers = {layer.path: layer for name in names for layer in tiles.layers_in(name)}
    for layer in dict.fromkeys(each for name in names for each in tiles.layers_in(name)):
        for found in layer.objects:
            for corners, kind in _polygons(found, layer):
                terrain.add(corners, kind)
    for path, layer in layers.items():
        for first, cells in tiles.alike(path) if layer.kind == "tiles" else ():
            _add_tiles(terrain, list(_polygons(first, layer)), cells)
    return terrain


def _add_tiles(
    terrain: Terrain, polygons: list[tuple[list[Point], int]], cells: list[tuple[int, int]]
) -> None:
    """`polygons` are those of the tile in the first cell."""
    left, bottom, right, top = terrain.box(*cells[0])
    block = (left, bottom), (right, bottom), (right, top), (left, top)
    is_full = any(k == WALL and max(map(math.dist, c, block)) < TOUCH for c, k in polygons)
    if is_full and len(polygons) == 1:  # as most are
        for column, row in cells:
            if 0 <= column < terrain.columns and 0 <= row < terrain.rows:
                terrain.fill[terrain.index(column, row)] = FULL
        return
    for column, row in cells:
        dx, dy = column * terrain.cell_width - left, row * terrain.cell_height - bottom
        for corners, kind in polygons:
            terrain.add([(x + dx, y + dy) for x, y in corners], kind)


def _polygons(found: MapObject, layer: MapLayer) -> Iterator[tuple[list[Point], int]]:
    """A tile with no collision shapes is as large as its image."""
    own = Shape(found.shape, found.points or _corners(found), "", {})
    for shape in found.shapes or [own]:
        kind = _kind([shape.type, found.type, layer.type, *reversed(layer.path.split("/"))])
        points = _oval(shape.points) if shape.shape in ("ellipse", "capsule") else shape.points
        if shape.shape == "polyline":
            parts: Iterable[list[Point]] = (_line(*sorted(edge)) for edge in pairwise(points))
        elif kind == ONE_WAY:  # only its top counts
            parts = (_line(corners[3], corners[2]) for corners in trapezoids(points))
        else:
            parts = trapezoids(points)
        yield from ((corners, kind) for corners in parts if shape.shape != "text")


def _kind(names: list[str]) -> int:
    """However it is written: "One-way" or "one_way", "ladder" or "Ladders"."""
    words = ("".join(filter(str.isalpha, name)).lower().removesuffix("s") for name in names)
    return next((_KINDS[word] for word in words if word in _KINDS), WALL)


def _corners(found: MapObject) -> list[Point]:
    cos, sin = (round(each(math.radians(found.rotation)), 15) for each in (math.cos, math.sin))
    hw, hh = found.width / 2, found.height / 2
    offsets = (-hw, -hh), (hw, -hh), (hw, hh), (-hw, hh)
    return [(found.x + x * cos + y * sin, found.y - x * sin + y * cos) for x, y in offsets]


def _oval(box: list[Point]) -> list[Point]:
    """Twelve points on the ellipse in a box, which may be turned."""
    first, second, third, _ = (complex(*corner) for corner in box)
    centre, across, down = (first + third) / 2, (second - first) / 2, (third - second) / 2
    angles = (step * math.pi / 6 for step in range(12))
    points = (centre + across * math.cos(angle) + down * math.sin(angle) for angle in angles)
    return [(round(point.real, 6), round(point.imag, 6)) for point in points]


def _line(a: Point, b: Point) -> list[Point]:
    """A sliver under a line from left to right, or beside one that goes straight up."""
    if b[0] - a[0] < THIN:
        return [a, (a[0] + THIN, a[1]), (a[0] + THIN, b[1]), (a[0], b[1])]
    return [(a[0], a[1] - THIN), (b[0], b[1] - THIN), b, a]
