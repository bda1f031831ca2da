"""A map's layers as quads, in the map's own pixels with y going up from Tiled's origin."""

import math
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import arcade
import numpy as np
from PIL import Image

from mien.arcade.draw.quads import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Quads, Textures
from mien.arcade.draw.textures import is_pixel_art
from mien.scene import MapLayer, TiledMap
from mien.scene.frames import Frames, tile_animation
from mien.scene.images import Picture
from mien.scene.tiled.tilesets import ID_BITS, TileRef
from mien.terrain.cells import Array

#: A tile layer's quads are made for what is in view, rounded out to this many cells.
MARGIN = 16
#: An image that repeats is first made at least this long, so that it takes few quads.
SHORTEST_REPEAT = 256


class View(NamedTuple):
    """What the camera sees of a layer, in the map's pixels, going down."""

    left: float
    top: float
    right: float
    bottom: float


class TextureSource(NamedTuple):
    """Where a map's layers get their textures."""

    textures: Textures
    load: Callable[[Picture], arcade.Texture]
    animation: Callable[[Picture], Frames]

    def of_tile(self, tile: TileRef) -> Frames:
        return tile_animation(tile.tileset.frames(tile.number), self.animation)


class Tiles:
    """Some tiles or images, and the texture that each shows at the moment. They all loop."""

    def __init__(self, frames: list[Frames], images: TextureSource) -> None:
        numbers = [[images.textures.number(images.load(it)) for it in f.images] for f in frames]
        self.numbers = np.array([each[0] for each in numbers], "i8")
        #: For each animated one: its textures, and when each of those ends.
        self._animated = {
            at: (numbers[at], list(accumulate(1000 * time for time in each.durations)))
            for at, each in enumerate(frames)
            if len(each.images) > 1
        }

    def advance(self, milliseconds: float) -> bool:
        """Returns whether any has changed."""
        has_changed = False
        for at, (numbers, ends) in self._animated.items():
            number = numbers[bisect_right(ends, milliseconds % ends[-1])]
            has_changed |= bool(number != self.numbers[at])
            self.numbers[at] = number
        return has_changed


class Layer:
    def __init__(self, images: TextureSource) -> None:
        self.textures, self.quads = images.textures, Quads(images.textures)

    def update(self, view: View, milliseconds: float) -> None:
        """Make `quads` right for this view and time."""
        raise NotImplementedError

    def write(
        self, places: Array, sizes: Array, numbers: Array, opacity: Array | float = 1
    ) -> None:
        places[:, 2] += self.textures.flags.take(numbers)
        colors = np.full((len(places), 4), 255, "u1")
        colors[:, 3] = np.rint(255 * np.clip(opacity, 0, 1))
        self.quads.write(places, sizes, colors, numbers)


class TileLayer(Layer):
    """Only the part in view has quads, so a large map costs a frame what a small one does."""

    def __init__(self, tiles: TiledMap, layer: MapLayer, images: TextureSource) -> None:
        super().__init__(images)
        self._grid, self._order = tiles.grid_size, tiles.render_order
        self._blocks = [
            (b, np.frombuffer(b.gids, "u4").reshape(b.height, b.width)) for b in layer.blocks
        ]
        self._boxes = np.array(
            [(b.left, b.top, b.left + b.width, b.top + b.height) for b in layer.blocks]
        )
        used = np.unique(np.concatenate([np.unique(gids & ID_BITS) for _, gids in self._blocks]))
        #: The tile ids that it uses. The arrays after it go in the same order.
        self._ids = used[used > 0]
        refs = [tiles.numbering.find(gid) for gid in self._ids.tolist()]
        self._tiles = Tiles([images.of_tile(ref) for ref in refs], images)
        found = [ref.tileset.found for ref in refs]
        self._offsets = np.array([(f.tileoffset.x, -f.tileoffset.y) for f in found]).reshape(-1, 2)
        self._fills_cell = np.array([each.tilerendersize == "grid" for each in found], bool)
        self._keeps_aspect = np.array([each.fillmode != "stretch" for each in found], bool)
        #: How far a tile can stick out of its cell, in pixels.
        self._reach = float(
            self.textures.sizes.max(initial=0) + np.abs(self._offsets).max(initial=0)
        )
        self._window: tuple[int, ...] = ()
        self._cells: tuple[Array, ...] = ()

    def update(self, view: View, milliseconds: float) -> None:
        (width, height), reach = self._grid, self._reach
        lows = (view.left - reach) / width, (view.top - reach) / height
        highs = (view.right + reach) / width, (view.bottom + reach) / height
        window = (
            *(math.floor(low / MARGIN) * MARGIN for low in lows),
            *(math.ceil(high / MARGIN) * MARGIN for high in highs),
        )
        has_moved = window != self._window
        if has_moved:
            self._window, self._cells = window, self._gather(*window)
        if self._tiles.advance(milliseconds) or has_moved:
            self._write(*self._cells)

    def _gather(self, left: int, top: int, right: int, bottom: int) -> tuple[Array, ...]:
        """The column, row and id of each tile in a window, in the order to draw them."""
        boxes, parts = self._boxes, [(np.zeros(0, "i8"),) * 3]
        overlaps = (boxes[:, :2] < (right, bottom)) & (boxes[:, 2:] > (left, top))
        for block, gids in map(self._blocks.__getitem__, np.flatnonzero(overlaps.all(axis=1))):
            x, y = max(left - block.left, 0), max(top - block.top, 0)
            part = gids[y : bottom - block.top, x : right - block.left]
            rows, columns = np.nonzero(part & ID_BITS)
            parts.append((columns + x + block.left, rows + y + block.top, part[rows, columns]))
        columns, rows, gids = map(np.concatenate, zip(*parts))
        order = np.lexsort(
            (-columns if "left" in self._order else columns, -rows if "up" in self._order else rows)
        )
        return columns[order], rows[order], gids[order]

    def _write(self, columns: Array, rows: Array, gids: Array) -> None:
        which = np.searchsorted(self._ids, gids & ID_BITS)
        # Tiled keeps a tile's flips in the top four of its id's 32 bits, in the order of ours.
        flips = gids >> 28
        flips &= FLIP_X | FLIP_Y | FLIP_DIAGONAL
        numbers = self._tiles.numbers.take(which)
        sizes = self.textures.sizes.take(numbers, axis=0)
        sizes = np.where((flips & FLIP_DIAGONAL).astype(bool)[:, None], sizes[:, ::-1], sizes)
        # A tile stands on its cell's bottom left corner, unless it is made to fit the cell.
        boxes = np.where(self._fills_cell.take(which)[:, None], self._grid, sizes)
        fitted = sizes * (boxes / sizes).min(axis=1, keepdims=True)
        places = np.zeros((len(gids), 4), "f4")
        corners = np.column_stack((columns * self._grid[0], -(rows + 1) * self._grid[1]))
        places[:, :2], places[:, 2] = corners + boxes / 2 + self._offsets[which], flips
        self.write(
            places, np.where(self._keeps_aspect.take(which)[:, None], fitted, boxes), numbers
        )


class ObjectLayer(Layer):
    """The tile objects that have no Class. Those that have one become entities."""

    def __init__(self, tiles: TiledMap, layer: MapLayer, images: TextureSource) -> None:
        super().__init__(images)
        places, sizes, refs, opacities = [], [], [], []
        for shown, (raw, tile, _) in layer.tile_objects:
            if tile and shown.visible and not shown.type:
                natural = np.maximum(tile.tileset.size(tile.number), 1)
                size = np.array((shown.width, shown.height)) / tiles.scale
                # Tiled stretches the tileset's offset along with the tile.
                offset = tile.tileset.found.tileoffset
                more_x, more_y = (size / natural - 1) * (offset.x, offset.y)
                more = complex(more_x, -more_y) * np.exp(-1j * math.radians(shown.rotation))
                x = (shown.x - tiles.origin[0]) / tiles.scale - layer.offset[0] + more.real
                y = (shown.y - tiles.origin[1]) / tiles.scale + layer.offset[1] + more.imag
                flips = (FLIP_X if shown.flipped_x else 0) | (FLIP_Y if shown.flipped_y else 0)
                places.append((x, y, flips, shown.rotation))
                is_fitted = tile.tileset.found.fillmode != "stretch"
                sizes.append(natural * (size / natural).min() if is_fitted else size)
                refs.append(tile)
                opacities.append(raw.opacity)
        distinct = {ref: at for at, ref in enumerate(dict.fromkeys(refs))}
        self._tiles = Tiles([images.of_tile(ref) for ref in distinct], images)
        self._which = [distinct[ref] for ref in refs]
        self._places, self._sizes, self._opacities = map(np.array, (places, sizes, opacities))
        self._is_written = False

    def update(self, view: View, milliseconds: float) -> None:
        if self._tiles.advance(milliseconds) or not self._is_written:
            numbers = self._tiles.numbers.take(self._which)
            self.write(self._places.copy(), self._sizes, numbers, self._opacities)
            self._is_written = True


class ImageLayer(Layer):
    def __init__(self, layer: MapLayer, images: TextureSource) -> None:
        super().__init__(images)
        assert layer.picture
        frames, self._repeats = images.animation(layer.picture), layer.repeats
        lengthened = images._replace(load=lambda it: _lengthened(images.load(it), layer.repeats))
        self._image = Tiles([frames], lengthened)
        self._size = self.textures.listed[self._image.numbers[0]].size
        self._copies: tuple[range, ...] = ()

    def update(self, view: View, milliseconds: float) -> None:
        edges = (view.left, view.right), (view.top, view.bottom)
        copies = tuple(
            range(math.floor(low / side), math.ceil(high / side)) if repeats else range(1)
            for (low, high), side, repeats in zip(edges, self._size, self._repeats)
        )
        if self._image.advance(milliseconds) or copies != self._copies:
            self._copies = copies
            width, height = self._size
            columns, rows = (each.ravel() for each in np.meshgrid(*copies))
            places = np.zeros((len(rows), 4), "f4")
            places[:, 0], places[:, 1] = (columns + 0.5) * width, -(rows + 0.5) * height
            numbers = self._image.numbers.repeat(len(rows))
            self.write(places, np.tile(self._size, (len(rows), 1)), numbers)


def _lengthened(texture: arcade.Texture, repeats: tuple[bool, bool]) -> arcade.Texture:
    across, down = (
        math.ceil(SHORTEST_REPEAT / side) if does else 1
        for side, does in zip(texture.size, repeats)
    )
    if across == down == 1:
        return texture
    image = Image.fromarray(np.tile(np.asarray(texture.image), (down, across, 1)))
    longer = arcade.Texture(image, hit_box_algorithm=arcade.hitbox.algo_bounding_box)
    longer.properties["pixel art"] = is_pixel_art(texture)
    return longer
