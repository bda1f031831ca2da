"""A map's tiles and objects as walls."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from mien.maths import direction, distance
from mien.scene.tiled.layers import MapLayer
from mien.scene.tiled.objects import MapObject, Shape
from mien.terrain.cells import FULL, THIN, Terrain
from mien.terrain.geometry import LADDER, ONE_WAY, TOUCH, WALL, Point, trapezoids

_KINDS = {"oneway": ONE_WAY, "onewayplatform": ONE_WAY, "ladder": LADDER}


def add_objects(terrain: Terrain, layer: MapLayer) -> None:
    for found in layer.objects:
        for corners, kind in _polygons(found, layer):
            terrain.add(corners, kind)


def add_tiles(
    terrain: Terrain, layer: MapLayer, first: MapObject, cells: list[tuple[int, int]]
) -> None:
    """Add the same tile to all these cells. `first` is that tile as it lies in `cells[0]`."""
    polygons = list(_polygons(first, layer))
    left, bottom, right, top = terrain.box(*cells[0])
    block = (left, bottom), (right, bottom), (right, top), (left, top)
    is_full = any(k == WALL and max(map(distance, c, block)) < TOUCH for c, k in polygons)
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
