"""Tilesets, and finding the tile that a global tile id (a gid) stands for."""

import base64
import os
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from mien.errors import MienError
from mien.scene.images import Picture, size_of
from mien.scene.tiled import format
from mien.scene.tiled.properties import color_of, properties_of, seen_from

#: The top bits of a tile id. The diagonal flip swaps x and y, and comes before the other two.
FLIP_X, FLIP_Y, FLIP_DIAGONAL, ID_BITS = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1


def picture_of(thing: format.Pictured, folder: Path) -> Picture | None:
    clear = color_of(thing.transparentcolor)[:3] if thing.transparentcolor else None
    if thing.imagedata.strip():
        return Picture(base64.b64decode(thing.imagedata), None, clear)
    return Picture(str(beside(folder, thing.image)), None, clear) if thing.image else None


def beside(folder: Path, name: str) -> Path:
    """Old versions of Tiled wrote Windows paths with backslashes."""
    return Path(os.path.normpath(folder / name.replace("\\", "/")))


class Tileset:
    def __init__(self, found: format.Tileset, folder: Path, map_folder: Path) -> None:
        self.found, self._folder = found, folder
        #: Its folder as seen from the map's.
        self.relative = seen_from(map_folder, folder)
        #: Unique among a map's tilesets.
        self.name = found.name
        listed = found.tiles
        self._tiles = (
            {int(number): tile for number, tile in listed.items()}
            if isinstance(listed, dict)
            else {tile.id: tile for tile in listed}
        )
        for number, values in found.tileproperties.items():
            types = found.tilepropertytypes.get(number, {})
            tile = self.tile(int(number))
            self._tiles[int(number)] = replace(tile, properties=values, propertytypes=types)
        self._sheet = picture_of(found, folder)
        self._sheet_size: tuple[int, int] | None = None
        self._sizes: dict[int, tuple[int, int]] = {}

    def tile(self, number: int) -> format.Tile:
        return self._tiles.get(number) or format.Tile()

    def properties(self, number: int) -> dict[str, Any]:
        return properties_of(self.tile(number), self.relative)

    def size(self, number: int) -> tuple[int, int]:
        """In the map's pixels. As in Tiled, an image's real size overrides the noted one."""
        tile = self.tile(number)
        if self._sheet or not (picture := picture_of(tile, self._folder)):
            return self.found.tilewidth, self.found.tileheight
        if number not in self._sizes:
            noted = tile.imagewidth, tile.imageheight
            is_missing = isinstance(picture.source, str) and not os.path.isfile(picture.source)
            if tile.width and tile.height:
                self._sizes[number] = tile.width, tile.height
            else:
                self._sizes[number] = (
                    noted if is_missing and all(noted) else size_of(picture.source)
                )
        return self._sizes[number]

    def size_in_cell(self, number: int, cell: tuple[int, int]) -> tuple[float, float]:
        """As it is drawn on a tile layer."""
        width, height = (side or 1 for side in self.size(number))
        if self.found.tilerendersize != "grid":
            return width, height
        fit = min(cell[0] / width, cell[1] / height)
        return cell if self.found.fillmode == "stretch" else (width * fit, height * fit)

    def picture(self, number: int) -> Picture:
        found, tile = self.found, self.tile(number)
        width, height = found.tilewidth, found.tileheight
        if self._sheet and width and height:
            # As Tiled does, go by the image itself, which may have grown since the file was saved.
            self._sheet_size = self._sheet_size or size_of(self._sheet.source)
            columns, rows = (
                (whole - found.margin + found.spacing) // (each + found.spacing)
                for whole, each in zip(self._sheet_size, (width, height))
            )
            if columns > 0 and number < columns * rows:
                row, column = divmod(number, columns)
                left = found.margin + column * (width + found.spacing)
                top = found.margin + row * (height + found.spacing)
                return self._sheet._replace(box=(left, top, width, height))
        if picture := picture_of(tile, self._folder):
            is_part = tile.width and tile.height
            return picture._replace(
                box=(tile.x, tile.y, tile.width, tile.height) if is_part else None
            )
        raise MienError(f"tile {number} is missing from the tileset {self.name!r:.60}.")

    def frames(self, number: int) -> list[tuple[Picture, int]]:
        """Each with its milliseconds. A tile that is not animated has one."""
        frames = [frame for frame in self.tile(number).animation if frame.duration]
        return [(self.picture(f.tileid), f.duration) for f in frames] or [(self.picture(number), 1)]


class TileRef(NamedTuple):
    tileset: Tileset
    number: int


class Tilesets:
    """All that a map uses, also through its templates. Each file is read once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[Path, Tileset] = {}
        self.by_name: dict[str, Tileset] = {}

    def numbering(self, listed: Sequence[format.Tileset], folder: Path) -> "Numbering":
        """The tile ids of the file in `folder` that has this list."""
        ordered = sorted(listed, key=lambda found: found.firstgid)
        return Numbering(
            [each.firstgid for each in ordered], [self._load(e, folder) for e in ordered]
        )

    def _load(self, found: format.Tileset, folder: Path) -> Tileset:
        if not found.source:
            return self._add(found, folder)
        path = beside(folder, found.source)
        if path not in self._files:
            found = format.read(path, format.Tileset)
            if found.source:
                raise MienError(f"the tileset {path.name} refers to another, which none may.")
            self._files[path] = self._add(found, path.parent)
        return self._files[path]

    def _add(self, found: format.Tileset, folder: Path) -> Tileset:
        tileset = Tileset(found, folder, self._folder)
        if tileset.name in self.by_name:
            tileset.name += f" {len(self.by_name) + 1}"
        self.by_name[tileset.name] = tileset
        return tileset


class Numbering(NamedTuple):
    firsts: list[int]
    tilesets: list[Tileset]

    def find(self, gid: int) -> TileRef:
        at = bisect_right(self.firsts, gid & ID_BITS) - 1
        if at < 0:
            raise MienError(f"the tileset for tile {gid & ID_BITS} is missing.")
        return TileRef(self.tilesets[at], (gid & ID_BITS) - self.firsts[at])
