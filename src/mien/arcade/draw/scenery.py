"""Drawing the level: a Tiled map's layers, or a `Grid` of text."""

import math
from collections.abc import Callable
from functools import cache, lru_cache

import arcade

from mien.arcade.draw.animations import Art
from mien.arcade.draw.map_layers import (
    ImageLayer,
    Layer,
    ObjectLayer,
    TextureSource,
    TileLayer,
    View,
)
from mien.arcade.draw.quads import Textures
from mien.arcade.draw.text_grid import TextGrid
from mien.arcade.draw.textures import cut, read_file
from mien.errors import MienError
from mien.physics import Grid
from mien.scene import MapLayer, SpawnedLayer, TiledMap
from mien.scene.frames import frames_in
from mien.world import World, internals

#: How many maps stay on the graphics card, so that going back through a door is quick.
RECENT_MAPS = 4


class Scenery:
    """Draws the world's `TiledMap` resource, or `tiles` while it has none.

    It also draws a `Grid` of text, if `art` has pictures for its symbols.
    """

    def __init__(
        self,
        world: World,
        tiles: TiledMap | None = None,
        pixelated: bool | None = None,
        art: Art | None = None,
    ) -> None:
        if tiles is not None and not isinstance(tiles, TiledMap):
            raise MienError(f"tiles= takes a TiledMap(path), not {tiles!r:.60}.")
        self._world, self._default_tiles = world, tiles
        self._text_grid = TextGrid(art or {}, pixelated)
        self._layers_of: Callable[[TiledMap], dict[MapLayer, Layer]] = lru_cache(RECENT_MAPS)(
            lambda tiles: _prepare(tiles, pixelated)
        )
        if self.tiles:  # so that a missing image is found at the start
            self._layers_of(self.tiles)

    @property
    def tiles(self) -> TiledMap | None:
        """The map that is being drawn."""
        return internals(self._world).resource(TiledMap) or self._default_tiles

    @property
    def size(self) -> tuple[float, float] | None:
        """The width and height of what is being drawn."""
        if tiles := self.tiles:
            return tiles.width, tiles.height
        grid = self._grid()
        return (len(grid.rows[0]) * grid.size, len(grid.rows) * grid.size) if grid else None

    def _grid(self) -> Grid | None:
        grid = internals(self._world).resource(Grid)
        return grid if grid and self._text_grid.shows(grid) else None

    def draw(self, camera: arcade.Camera2D, front: bool = False) -> None:
        """The layers that go behind the sprites, or those in front. `camera` must be in use."""
        if not front and (grid := self._grid()):
            self._text_grid.draw(grid, camera, self._world.tick * self._world.dt)
        if (tiles := self.tiles) is None or (front and not tiles.front):
            return
        spawned = [
            it.name for _, it in self._world.query(SpawnedLayer) if it.map.name == tiles.name
        ]
        milliseconds = self._world.tick * self._world.dt * 1000 + 1e-6
        (x, y), scale = camera.position, tiles.scale
        zoom = camera.zoom * arcade.get_window().get_pixel_ratio()
        across, up = camera.width / 2, camera.height / 2
        if camera.angle:
            across = up = (across**2 + up**2) ** 0.5
        for source, layer in self._layers_of(tiles).items():
            is_spawned = source.kind != "image" and any(map(source.is_called, spawned))
            if (source in tiles.front) != front or is_spawned:
                continue
            # Tiled's rule: a layer is in its own place when the camera is at the parallax origin.
            dx, dy = x - tiles.parallax_origin[0], y - tiles.parallax_origin[1]
            right = source.offset[0] * scale + (1 - source.parallax[0]) * dx
            high = -source.offset[1] * scale + (1 - source.parallax[1]) * dy
            # On whole screen pixels, or it would blur and shimmer.
            left = tiles.origin[0] + math.floor(right * zoom + 0.5) / zoom
            top = tiles.origin[1] - math.floor(-high * zoom + 0.5) / zoom
            edges = x - across - left, top - y - up, x + across - left, top - y + up
            view = View(*(edge / scale for edge in edges))
            with tiles.errors():
                layer.update(view, milliseconds)
            layer.quads.draw((left, top), scale, source.tint, snap=False)


def _prepare(tiles: TiledMap, pixelated: bool | None) -> dict[MapLayer, Layer]:
    textures, read = Textures(pixelated), cache(read_file)
    images = TextureSource(
        textures,
        cache(lambda picture: cut(picture, read)),
        lambda picture: frames_in(picture, read(picture.source, picture.clear)),
    )
    layers: dict[MapLayer, Layer] = {}
    with tiles.errors():
        for layer in (each for each in tiles.layers if each.visible and each.tint[3]):
            if layer.blocks:
                layers[layer] = TileLayer(tiles, layer, images)
            elif layer.picture:
                layers[layer] = ImageLayer(layer, images)
            elif any(found.visible and not found.type for found, _ in layer.tile_objects):
                layers[layer] = ObjectLayer(tiles, layer, images)
    read.cache_clear()
    return layers
