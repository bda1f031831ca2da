"""What a player sees, hears and does, as plain data. None of it needs a window or GL."""

from mien.scene.input import Actions, Input, feed, pressed
from mien.scene.picture import Angle, Clip, Facing, Focus, Frames, Position, Sound, Sprite, Tint
from mien.scene.tiled import MapObject, TiledMap

__all__ = [
    "Actions",
    "Angle",
    "Clip",
    "Facing",
    "Focus",
    "Frames",
    "Input",
    "MapObject",
    "Position",
    "Sound",
    "Sprite",
    "TiledMap",
    "Tint",
    "feed",
    "pressed",
]
