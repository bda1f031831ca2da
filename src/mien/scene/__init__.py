"""What a player sees, hears and does, as plain data. None of it needs a window or GL."""

from mien.scene.input import Actions, Input, feed, pressed
from mien.scene.picture import (
    Angle,
    Clip,
    Facing,
    Focus,
    Frames,
    Heading,
    Position,
    Sound,
    Sprite,
    Tint,
)
from mien.scene.tiled import Color, MapLayer, MapObject, Shape, SpawnedLayer, TiledMap

__all__ = [
    "Actions",
    "Angle",
    "Clip",
    "Color",
    "Facing",
    "Focus",
    "Frames",
    "Heading",
    "Input",
    "MapLayer",
    "MapObject",
    "Position",
    "Shape",
    "Sound",
    "SpawnedLayer",
    "Sprite",
    "TiledMap",
    "Tint",
    "feed",
    "pressed",
]
