"""A map's objects, and its tiles as objects, in world coordinates: y goes up, as in arcade."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from mien.errors import MienError
from mien.maths import Point, direction
from mien.scene.tiled import format
from mien.scene.tiled.properties import properties_of, seen_from
from mien.scene.tiled.tilesets import FLIP_X, FLIP_Y, ID_BITS, Numbering, TileRef, Tilesets, beside

_SHAPES = ("ellipse", "capsule", "point", "polygon", "polyline", "text")


@dataclass(frozen=True)
class Shape:
    """One of a tile's collision shapes, where it lies in the world."""

    #: "rectangle", "ellipse", "capsule", "point", "polygon" or "polyline".
    shape: str
    #: Its corners, or those of the box round an ellipse.
    points: list[Point]
    type: str
    properties: dict[str, Any]


@dataclass(frozen=True)
class MapObject:
    """An object from one of a map's object layers, or one tile of a tile layer."""

    id: int
    #: Its Class in Tiled, or its tile's.
    type: str
    name: str
    #: Its centre, or the first point of a polyline or polygon.
    x: float
    y: float
    width: float
    height: float
    #: The corners of a polyline or polygon.
    points: list[Point]
    #: Its custom properties, over those of its template and its tile.
    properties: dict[str, Any]
    #: Its layer's name.
    layer: str = ""
    #: "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text" or "tile".
    shape: str = "rectangle"
    #: Clockwise, as `Angle` takes it. It comes after the flips.
    rotation: float = 0
    flipped_x: bool = False
    flipped_y: bool = False
    visible: bool = True
    #: For a tile: `Sprite(image, scale)` draws it.
    image: str = ""
    scale: float | tuple[float, float] = 1
    #: Its tile's collision shapes.
    shapes: list[Shape] = field(default_factory=list)
    text: str = ""


class Resolved(NamedTuple):
    """An object as its file has it, with all that it takes from its template."""

    object: format.Object
    tile: TileRef | None
    properties: dict[str, Any]


class Templates:
    def __init__(self, tilesets: Tilesets, folder: Path) -> None:
        self._tilesets, self._folder = tilesets, folder
        #: None while it is being read.
        self._files: dict[Path, Resolved | None] = {}

    def resolve(self, given: dict[str, Any], numbering: Numbering, folder: Path) -> Resolved:
        """An object from the file in `folder`, whose tile ids go by `numbering`."""
        name = given.get("template")
        base = (
            self._read(beside(folder, str(name))) if name else Resolved(format.Object(), None, {})
        )
        inherited = msgspec.to_builtins(base.object) if name else {}
        dropped = ["id", "properties", *(_SHAPES if given.keys() & _SHAPES else ())]
        dropped += ["type", "class"] if given.get("type") or given.get("class") else []
        own = {k: v for k, v in given.items() if v or k not in ("type", "class")}
        try:
            found = format.convert(
                {k: v for k, v in inherited.items() if k not in dropped} | own, format.Object
            )
        except msgspec.ValidationError as error:
            raise MienError(
                f"object {given.get('id', '')!s:.20} is damaged: {error!s:.200}."
            ) from None
        has_own_tile = "gid" in given and found.gid & ID_BITS
        properties = properties_of(found, seen_from(self._folder, folder))
        tile = numbering.find(found.gid) if has_own_tile else base.tile
        return Resolved(found, tile, base.properties | properties)

    def _read(self, path: Path) -> Resolved:
        if path not in self._files:
            self._files[path] = None
            template = format.read(path, format.Template)
            numbering = self._tilesets.numbering([*filter(None, [template.tileset])], path.parent)
            self._files[path] = self.resolve(template.object, numbering, path.parent)
        if (found := self._files[path]) is None:
            raise MienError(f"the template {path.name} refers to itself, or to one that does.")
        return found


class Transform(NamedTuple):
    """From a map's pixels, where y goes down from Tiled's origin, to world coordinates."""

    #: Where that origin is.
    x: float
    y: float
    scale: float
    #: What the names of its tiles' images start with.
    name: str

    def moved(self, right: float, down: float) -> "Transform":
        return self._replace(x=self.x + right * self.scale, y=self.y - down * self.scale)


def place(
    found: Resolved, transform: Transform, layer: str, number: int, in_cell: bool = False
) -> MapObject:
    """An object in world coordinates. With `in_cell`, its x and y are already the tile's centre."""
    raw, scale, turn = found.object, transform.scale, _object_to_layer(found.object)

    def in_world(dx: float, dy: float) -> Point:
        x, y = turn(dx, dy)
        return transform.x + x * scale, transform.y - y * scale

    points = [in_world(point.x, point.y) for point in raw.polygon or raw.polyline or ()]
    width, height = raw.width, raw.height
    kind, properties = raw.type or raw.class_, found.properties
    centre, flips = (width / 2, height / 2), (bool(raw.gid & FLIP_X), bool(raw.gid & FLIP_Y))
    more: dict[str, Any] = {}
    if found.tile:
        tileset, tile = found.tile.tileset, found.tile.tileset.tile(found.tile.number)
        natural = [side or 1 for side in tileset.size(found.tile.number)]
        width, height = width or natural[0], height or natural[1]
        kind = kind or tile.type or tile.class_
        properties = tileset.properties(found.tile.number) | properties
        # The point that Tiled stores is wherever the tileset says.
        anchor, offset = tileset.found.objectalignment, tileset.found.tileoffset
        anchor = "bottomleft" if anchor == "unspecified" else anchor
        across = ("left" in anchor) - ("right" in anchor)
        down = ("top" in anchor) - ("bottom" in anchor)
        centre = (
            (0, 0) if in_cell else (across * width / 2 + offset.x, down * height / 2 + offset.y)
        )

        def from_tile(x: float, y: float) -> Point:
            dx, dy = (x / natural[0] - 0.5) * width, (y / natural[1] - 0.5) * height
            return in_world(
                centre[0] + (-dx if flips[0] else dx), centre[1] + (-dy if flips[1] else dy)
            )

        scales = scale * width / natural[0], scale * height / natural[1]
        more = {
            "image": f"{transform.name}#{tileset.name}:{found.tile.number}",
            "scale": scales[0] if math.isclose(*scales) else scales,
            "shapes": list(_shapes(found.tile, from_tile)),
        }
    x, y = points[0] if points else in_world(*centre)
    return MapObject(
        number,
        kind,
        raw.name,
        x,
        y,
        width * scale,
        height * scale,
        points,
        properties,
        layer,
        "tile" if found.tile else _shape_of(raw),
        raw.rotation,
        *flips,
        raw.visible,
        text=str((raw.text or {}).get("text", "")),
        **more,
    )


def _object_to_layer(raw: format.Object) -> Callable[[float, float], Point]:
    """From a point in the object to one in its layer."""
    cos, sin = direction(raw.rotation)
    return lambda dx, dy: (raw.x + dx * cos - dy * sin, raw.y + dx * sin + dy * cos)


def _shape_of(raw: format.Object) -> str:
    return next((shape for shape in _SHAPES if getattr(raw, shape)), "rectangle")


def _shapes(tile: TileRef, from_tile: Callable[[float, float], Point]) -> Iterator[Shape]:
    group = tile.tileset.tile(tile.number).objectgroup
    for given in group.objects if group else ():
        raw = format.convert(given, format.Object)
        box = [(0, 0), (raw.width, 0), (raw.width, raw.height), (0, raw.height)]
        outline = [(p.x, p.y) for p in raw.polygon or raw.polyline or ()]
        corners = outline or (box[:1] if raw.point else box)
        points = [from_tile(*_object_to_layer(raw)(*corner)) for corner in corners]
        properties = properties_of(raw, tile.tileset.relative)
        yield Shape(_shape_of(raw), points, raw.type or raw.class_, properties)
