"""`TiledMap`: a map's layers and objects, and the entities and walls that are made from them."""

import math
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import compress, count
from pathlib import Path

import msgspec

from mien.codec.assets import ASSETS, register_file
from mien.entity import Entity
from mien.errors import MienError, add_note, file_errors, log, report, suggest
from mien.scene.images import resource_path
from mien.scene.tiled import format
from mien.scene.tiled.cells import MAX_CELLS, Block, block_of, chunks_of
from mien.scene.tiled.layers import MapLayer, flatten
from mien.scene.tiled.objects import MapObject, Resolved, Templates, Transform, place
from mien.scene.tiled.properties import color_of, properties_of
from mien.scene.tiled.tilesets import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ID_BITS, Tilesets, picture_of
from mien.scene.tiled.walls import LayerWalls
from mien.terrain import Grid
from mien.terrain.cells import Terrain
from mien.terrain.shapes import Shapes
from mien.world import Owner, World

Maker = Callable[[MapObject], Iterable[object]]


class TiledMap:
    """A .tmx or .json map. `path` may start with ":resources:", for arcade's own maps.

    `front` names the layers or groups to draw over the sprites, such as roofs. A map is an asset:
    a component can hold it, and as a resource it is the map that the view draws.
    """

    def __init__(
        self, path: str | os.PathLike[str], scale: float = 1.0, front: Collection[str] = ()
    ) -> None:
        if not isinstance(scale, int | float) or not 0 < scale < math.inf:
            raise MienError(f"A map's scale is a positive number, not {scale!r:.40}.")
        self.path, self.scale = resource_path(path).absolute(), scale
        self._terrains: dict[tuple[str, ...], Terrain] = {}
        with file_errors(f"read the map {path}"), self.errors():
            self.path.stat()
            self._read(format.read(self.path, format.Map))
            #: What saves call it.
            self.name: str
            names = [front] if isinstance(front, str) else sorted(front)
            variant = " ".join([f"x{scale:g}", *names]).replace("#", "").replace("/", " ")
            with register_file(self, self.path, f" {variant}" * (variant != "x1")) as self.name:
                self._read_objects()
                self.front = {layer for name in names for layer in self.layers_in(name)}

    def __repr__(self) -> str:
        return f"TiledMap({self.name!r})"

    __str__ = __repr__

    def __facts__(self) -> Iterator[tuple[str, object]]:
        """What players compare before a match, part by part. Pictures are left out."""
        size = self.width, self.height, self.tile_width, self.tile_height
        paths = [layer.path for layer in self.layers]
        yield "its size, layers or properties", (size, paths, self.properties)
        for layer in self.layers:
            blocks = [(*block[:4], block.gids.tobytes()) for block in layer.blocks]
            objects = [vars(each) | {"image": ""} for each in layer.objects]
            about = layer.type, layer.properties, layer.offset
            yield f"its layer {layer.path!r}", (about, blocks, objects)
        for name, tileset in self.tilesets.by_name.items():
            yield f"its tileset {name!r}", msgspec.json.encode(tileset.found.tiles)

    def layer(self, name: str) -> MapLayer:
        """The one layer of this name. Where several have it, write "group/name"."""
        found = self._layers_called(name)
        if len(found) > 1:
            paths = ", ".join(repr(layer.path) for layer in found[:8])
            raise MienError(f"{self.path.name} has several layers called {name!r}: {paths}.")
        return found[0]

    def named(self, name: str) -> MapObject:
        """The one object that has this name in Tiled, such as a point to start from."""
        found = [each for each in self.objects.values() if each.name == name]
        if len(found) != 1:
            hint = "" if found else suggest(name, {it.name for it in self.objects.values()} - {""})
            raise MienError(f"{self.path.name} has {len(found)} objects called {name!r}.{hint}")
        return found[0]

    def tiles(self, layer: str) -> set[tuple[int, int]]:
        """The (column, row) of each tile in the layers of this name. Row 0 is at the bottom."""
        return {
            (c, r) for each in self._layers_called(layer, "tiles") for c, r, _ in self._cells(each)
        }

    def cells(self, layer: str) -> list[MapObject]:
        """The tiles in the layers of this name, with their classes, properties and shapes."""
        ids = count(max(self.objects, default=0) + 1)
        return [
            cell
            for each in self._layers_called(layer, "tiles")
            for cell in self._objects_in(each, ids)
        ]

    def grid(self, *layers: str) -> Grid:
        """Walls and costs for physics, from the tiles and objects of these layers or groups."""
        return Grid((), self.tile_width, map=self, layers=layers)

    def terrain(self, names: tuple[str, ...]) -> Terrain:
        """The cells of the `grid` of these layers."""
        if names not in self._terrains:
            width, height = self.tile_width, self.tile_height
            terrain = Terrain(round(self.width / width), round(self.height / height), width, height)
            named = {layer for name in names for layer in self.layers_in(name)}
            shapes, parts = Shapes(terrain), []
            for layer in filter(named.__contains__, self.layers):  # so that the top cost wins
                tile_of, cost = partial(self._in_cell, layer, 0, 0, number=0), self._cost_of(layer)
                parts.append(LayerWalls(terrain, shapes, layer, cost, self._corner, tile_of))
            for part in parts:
                part.add()
            self._terrains[names] = terrain
        return self._terrains[names]

    def spawn(
        self, world: World, makers: Mapping[str, Maker], owner: Owner | None = None
    ) -> dict[int, Entity]:
        """Spawn an entity for each object that has a Class, from the parts that its maker returns.

        A maker may be named after a layer instead. It then makes each of that layer's tiles, or
        each object that has no other maker, and the layer is no longer drawn. Every entity gets
        `owner`, unless its maker gave it one. Returns the entities by object id.
        """
        if owner is not None and not isinstance(owner, Owner):
            raise MienError(f"A map's owner= takes an Owner(entity, ...), not {owner!r:.60}.")
        classes = {found.type for found in self.objects.values()}
        by_layer = {
            layer: name
            for name in makers
            for layer in self.layers
            if name and layer.is_called(name)
            if layer.kind == "tiles" or (layer.kind == "objects" and name not in classes)
        }
        jobs, problems, ids = [], [], count(max(self.objects, default=0) + 1)
        for layer in self.layers:
            for found in self._objects_in(layer, ids) if layer in by_layer else layer.objects:
                has_own = layer.kind == "objects" and found.type and found.type in makers
                if name := found.type if has_own else by_layer.get(layer):
                    jobs.append((found, name))
                elif found.type:
                    hint = suggest(found.type, makers)
                    problems.append(f"object {found.id} has the unknown type {found.type!r}.{hint}")
        if problems:
            raise report(f"Cannot spawn {self.path.name}", problems)
        # Not an error, since one set of makers may serve several maps, as it does for rooms.
        maps = (each for each in ASSETS.values() if owner and isinstance(each, TiledMap))
        in_rooms = (it.type for each in maps for it in each.objects.values())
        for name in sorted(makers.keys() - classes - {"", *by_layer.values(), *in_rooms}):
            hint = suggest(name, {*classes, *(layer.name for layer in self.layers)} - {""}, False)
            log.warning(f"{self.path.name} has no Class or layer for the maker {name!r}.{hint}")

        entities, owners = {}, [owner] if owner else []
        for found, name in sorted(jobs, key=lambda job: job[0].id):
            try:
                if not isinstance(made := makers[name](found), Iterable):
                    raise MienError(f"A maker returns a list of components, not {made!r:.60}.")
                parts = list(made)
                has_owner = any(type(part) is Owner for part in parts)
                entities[found.id] = world.spawn(*parts, *(() if has_owner else owners))
            except Exception as error:
                add_note(error, f"For object {found.id} ({name}) of {self.path.name}.")
                raise
        for name in dict.fromkeys(by_layer.values()):
            world.spawn(SpawnedLayer(self, name), *owners)
        return entities

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Put this map's file name in any error that the block raises."""
        try:
            yield
        except RecursionError:
            raise MienError(
                f"Cannot use the map {self.path.name}: it is nested too deep."
            ) from None
        except (MienError, ValueError, msgspec.ValidationError) as error:
            raise MienError(f"Cannot use the map {self.path.name}: {error!s:.400}") from None

    def _read(self, found: format.Map) -> None:
        if found.orientation != "orthogonal":
            raise MienError(f"it is {found.orientation:.20}, and mien draws only orthogonal maps.")
        folder, scale = self.path.parent, self.scale
        self.properties = properties_of(found, Path())
        self.background = color_of(found.backgroundcolor) if found.backgroundcolor else None
        self.tilesets = Tilesets(folder)
        self.numbering = self.tilesets.numbering(found.tilesets, folder)
        #: A tile's size in the map's pixels, and which corner the drawing of a layer starts from.
        self.grid_size, self.render_order = (found.tilewidth, found.tileheight), found.renderorder
        self.tile_width, self.tile_height = found.tilewidth * scale, found.tileheight * scale
        self._raw_layers = list(flatten(found.layers))
        self.layers = [layer for layer, _ in self._raw_layers]
        chunks = [
            (a, raw, c) for a, raw in self._raw_layers if a.kind == "tiles" for c in chunks_of(raw)
        ]
        if sum(chunk.width * chunk.height for _, _, chunk in chunks) > MAX_CELLS:
            raise MienError(f"its layers have over {MAX_CELLS:,} cells, which is the limit.")
        for layer, raw, chunk in chunks:
            layer.blocks += filter(None, [block_of(chunk, raw)])
        for layer, raw in self._raw_layers:
            layer.picture = picture_of(raw, folder)
            if raw.mode != "normal":
                log.warning(f"{self.path.name}: {layer.path} is drawn without its blend mode.")
        blocks = [block for layer in self.layers for block in layer.blocks]
        bounds = _bounds(blocks) if found.infinite else None
        left, top, right, bottom = bounds or (0, 0, found.width, found.height)
        self._corner = left, bottom
        self.width = (right - left) * self.tile_width
        self.height = (bottom - top) * self.tile_height
        #: Where Tiled's own origin lies in the world, and the camera's place for no parallax.
        self.origin = x, y = -left * self.tile_width, bottom * self.tile_height
        self.parallax_origin = x + found.parallaxoriginx * scale, y - found.parallaxoriginy * scale

    def _read_objects(self) -> None:
        templates, folder = Templates(self.tilesets, self.path.parent), self.path.parent
        listed = [
            (layer, templates.resolve(given, self.numbering, folder))
            for layer, raw in self._raw_layers
            for given in raw.objects
        ]
        #: By their ids in Tiled. In a file from before ids, each is given one.
        self.objects: dict[int, MapObject] = {}
        spare_ids = count(max((found.object.id for _, found in listed), default=0) + 1)
        for layer, found in listed:
            number = found.object.id
            number = number if number and number not in self.objects else next(spare_ids)
            self.objects[number] = place(found, self._transform(layer), layer.name, number)
            layer.objects.append(self.objects[number])
            layer.tile_objects += [(self.objects[number], found)] if found.tile else []
        for layer, raw in self._raw_layers:
            if raw.draworder == "topdown":
                layer.tile_objects.sort(key=lambda pair: pair[1].object.y)
        del self._raw_layers

    def _transform(self, layer: MapLayer) -> Transform:
        return Transform(*self.origin, self.scale, self.name).moved(*layer.offset)

    def _layers_called(self, name: str, kind: str | None = None) -> list[MapLayer]:
        layers = [layer for layer in self.layers if kind in (None, layer.kind)]
        if found := [layer for layer in layers if layer.is_called(name)]:
            return found
        hint = suggest(name, {layer.path if "/" in name else layer.name for layer in layers})
        raise MienError(f"{self.path.name} has no {'tile ' * bool(kind)}layer {name!r}.{hint}")

    def layers_in(self, name: str) -> list[MapLayer]:
        """The layers of this name, and those in groups of this name."""
        self._layers_called(name)
        return [layer for layer in self.layers if layer.is_in(name)]

    def _cells(self, layer: MapLayer) -> Iterator[tuple[int, int, int]]:
        """Column, row and tile id."""
        left, bottom = self._corner
        for block in layer.blocks:
            for at in compress(count(), block.gids):
                down, across = divmod(at, block.width)
                if block.gids[at] & ID_BITS:
                    yield block.left + across - left, bottom - 1 - block.top - down, block.gids[at]

    def _cost_of(self, layer: MapLayer) -> object:
        """Its own `cost` property, or else that of the nearest group round it."""
        groups = [
            it for it in self.layers if it.kind == "group" and layer.path.startswith(f"{it.path}/")
        ]
        costs = (each.properties.get("cost") for each in (layer, *reversed(groups)))
        return next((cost for cost in costs if cost is not None), None)

    def _objects_in(self, layer: MapLayer, ids: Iterator[int]) -> Iterator[MapObject]:
        yield from layer.objects
        for column, row, gid in self._cells(layer):
            yield self._in_cell(layer, column, row, gid, next(ids))

    def _in_cell(self, layer: MapLayer, column: int, row: int, gid: int, number: int) -> MapObject:
        (width, height), (left, bottom) = self.grid_size, self._corner
        with self.errors():
            found = self._as_object(gid, (left + column) * width, (bottom - row) * height)
            return place(found, self._transform(layer), layer.name, number, in_cell=True)

    def _as_object(self, gid: int, left: float, bottom: float) -> Resolved:
        """A tile of a tile layer, as the tile object that would look the same."""
        tile = self.numbering.find(gid)
        width, height = tile.tileset.size_in_cell(tile.number, self.grid_size)
        flips, rotation, (across, up) = gid & (FLIP_X | FLIP_Y), 0, (width, height)
        if gid & FLIP_DIAGONAL:  # which is a flip of y, and then a quarter turn
            flips = FLIP_X * bool(gid & FLIP_Y) | FLIP_Y * (not gid & FLIP_X)
            rotation, (across, up) = 90, (height, width)
        if tile.tileset.found.tilerendersize == "grid":
            across, up = self.grid_size
        offset = tile.tileset.found.tileoffset
        x, y = left + across / 2 + offset.x, bottom - up / 2 + offset.y
        raw = format.Object(x=x, y=y, width=width, height=height, rotation=rotation, gid=flips)
        return Resolved(raw, tile, {})


@dataclass(frozen=True)
class SpawnedLayer:
    """A component that says that a map's layer has been made into entities, and so is not drawn."""

    map: TiledMap
    name: str


def _bounds(blocks: list[Block]) -> tuple[int, int, int, int] | None:
    """Left, top, right and bottom: the smallest rectangle that has all their tiles."""
    columns, rows = set[int](), set[int]()
    for block in blocks:
        used = list(compress(count(), block.gids))
        columns.update(block.left + across for across in {at % block.width for at in used})
        rows.update(block.top + at // block.width for at in used[:1] + used[-1:])
    return (min(columns), min(rows), max(columns) + 1, max(rows) + 1) if rows else None
