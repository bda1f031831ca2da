"""The level's fixed shape. It never changes, so it is no part of a save."""

import math

from mien.scene import TiledMap
from mien_demo.art import ASSETS

MAP = TiledMap(ASSETS / "level.tmx")
TILE = MAP.tile_width
_WALLS, _LAVA = MAP.tiles("walls"), MAP.tiles("lava")


def is_wall(x: float, y: float) -> bool:
    return not 0 <= x < MAP.width or (x // TILE, y // TILE) in _WALLS


def is_lava(x: float, y: float) -> bool:
    return (x // TILE, y // TILE) in _LAVA


def clear_distance(x: float, y: float, dx: float, dy: float) -> float:
    """How far one can see from (x, y) towards (x + dx, y + dy), up to that point."""
    length = math.sqrt(dx * dx + dy * dy)
    for distance in range(0, int(length), 8):
        if is_wall(x + dx * distance / length, y + dy * distance / length):
            return distance
    return length
