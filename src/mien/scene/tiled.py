"""A Tiled map's tiles and objects, in world coordinates: y goes up, as in arcade."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mien.entity import Entity
from mien.errors import MienError, add_note, file_errors, report, suggest
from mien.world import World

_FLIPS = 0xF0000000  # the top bits of a tile id


@dataclass(frozen=True)
class MapObject:
    """An object from one of a map's object layers."""

    id: int
    #: Its Class in Tiled, or its tile's.
    type: str
    name: str
    #: Its centre, or the first point of a polyline.
    x: float
    y: float
    width: float
    height: float
    #: The corners of a polyline or polygon.
    points: list[tuple[float, float]]
    #: Custom properties. For one that refers to an object, `int(value)` is that object's id.
    properties: dict[str, Any]


class TiledMap:
    """A .tmx or .json map. `path` may start with ":resources:", for arcade's own maps."""

    def __init__(self, path: str | os.PathLike[str], scale: float = 1.0) -> None:
        import pytiled_parser  # here, because it takes as long to import as all of mien

        self.path, self.scale = _resolve(os.fspath(path)), scale
        try:
            with file_errors(f"read the map {path}"):
                self.parsed = pytiled_parser.parse_map(self.path, encoding="utf-8-sig")
        except MienError:
            raise
        except Exception as error:
            raise MienError(f"{path} is not a map that Tiled wrote: {error!r}") from error
        if self.parsed.infinite or self.parsed.orientation != "orthogonal":
            raise MienError(f"{path} must be orthogonal and not infinite: see Map Properties.")
        self.tile_width = self.parsed.tile_size.width * scale
        self.tile_height = self.parsed.tile_size.height * scale
        self.width = self.parsed.map_size.width * self.tile_width
        self.height = self.parsed.map_size.height * self.tile_height
        self._layers = list(_flatten(self.parsed.layers, 0, 0))
        self.object_layers = {
            one.name for one, _, _ in self._layers if hasattr(one, "tiled_objects")
        }
        #: By their ids in Tiled.
        self.objects = {
            raw.id: self._object(raw, left, top)
            for layer, left, top in self._layers
            for raw in getattr(layer, "tiled_objects", ())
        }

    def tiles(self, layer: str) -> set[tuple[int, int]]:
        """The (column, row) of each tile in a layer. Row 0 is at the bottom."""
        grids = {one.name: one.data for one, _, _ in self._layers if hasattr(one, "data")}
        if layer not in grids:
            raise MienError(f"{self.path.name} has no tile layer {layer!r}.{suggest(layer, grids)}")
        rows = enumerate(reversed(grids[layer]))
        return {(column, row) for row, ids in rows for column, tile in enumerate(ids) if tile}

    def spawn(
        self, world: World, makers: Mapping[str, Callable[[MapObject], Iterable[object]]]
    ) -> dict[int, Entity]:
        """Spawn each object that has a type, from the parts that its maker returns.

        Returns the entities by object id. Nothing is spawned if any type has no maker.
        """
        typed = [found for _, found in sorted(self.objects.items()) if found.type]
        problems = [
            f"object {found.id} has the unknown type {found.type!r}.{suggest(found.type, makers)}"
            for found in typed
            if found.type not in makers
        ]
        if problems:
            raise report(f"Cannot spawn {self.path.name}", problems)
        entities = {}
        for found in typed:
            try:
                entities[found.id] = world.spawn(*makers[found.type](found))
            except Exception as error:
                add_note(error, f"For object {found.id} ({found.type}) of {self.path.name}.")
                raise
        return entities

    def _object(self, raw: Any, left: float, top: float) -> MapObject:
        turn = math.radians(raw.rotation)
        cos, sin = math.cos(turn), math.sin(turn)

        def place(dx: float, dy: float) -> tuple[float, float]:
            x = left + raw.coordinates.x + dx * cos - dy * sin
            y = top + raw.coordinates.y + dx * sin + dy * cos
            return x * self.scale, self.height - y * self.scale

        width, height = raw.size
        points = [place(*point) for point in getattr(raw, "points", ())]
        tileset, tile = self._tile(raw.gid & ~_FLIPS) if hasattr(raw, "gid") else (None, None)
        # The point that Tiled stores: the top left, or for a tile, wherever its tileset says.
        anchor = "topleft" if tileset is None else tileset.alignment or "bottomleft"
        anchor = "bottomleft" if anchor == "unspecified" else anchor
        across = ("left" in anchor) - ("right" in anchor)
        down = ("top" in anchor) - ("bottom" in anchor)
        x, y = points[0] if points else place(across * width / 2, down * height / 2)
        return MapObject(
            raw.id,
            raw.class_ or getattr(tile, "class_", None) or "",
            raw.name,
            x,
            y,
            width * self.scale,
            height * self.scale,
            points,
            {**(getattr(tile, "properties", None) or {}), **(raw.properties or {})},
        )

    def _tile(self, gid: int) -> tuple[Any, Any]:
        """Its tileset, and what that says about it."""
        first = max((first for first in self.parsed.tilesets if first <= gid), default=None)
        if first is None:
            return None, None
        tileset = self.parsed.tilesets[first]
        return tileset, (tileset.tiles or {}).get(gid - first)


def _flatten(layers: Iterable[Any], left: float, top: float) -> Iterator[tuple[Any, float, float]]:
    for layer in layers:
        x, y = left + layer.offset.x, top + layer.offset.y
        yield layer, x, y
        yield from _flatten(getattr(layer, "layers", None) or (), x, y)


def _resolve(path: str) -> Path:
    """Finds arcade's resources without importing arcade, which needs GL."""
    spec = find_spec("arcade") if path.startswith(":resources:") else None
    if spec and spec.origin:
        inside = path.removeprefix(":resources:").lstrip("/")
        return Path(spec.origin).parent / "resources" / "assets" / inside
    return Path(path)
