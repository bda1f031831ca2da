"""What a player sees, hears and does, as plain data. None of it needs a window or GL."""

from mien.errors import translatable
from mien.requirements import stage
from mien.scene.choosing import choose
from mien.scene.effects import Emitter, Flash, Shake
from mien.scene.fog import Fog
from mien.scene.frames import Frames
from mien.scene.labels import Bar, Text
from mien.scene.light import Darkness, Light
from mien.scene.menus import Lobby, Menu, Next, Options, Playing, SaveSlots, Say
from mien.scene.picture import (
    Angle,
    Camera,
    Clip,
    Facing,
    Focus,
    Heading,
    Position,
    Sound,
    Sprite,
    Tint,
)
from mien.scene.rows import Button, Field
from mien.scene.stacking import topmost
from mien.scene.tiled import Color, MapLayer, MapObject, Shape, SpawnedLayer, TiledMap
from mien.scene.tweens import Lifetime, Tween, expire, run_tweens, tween_done
from mien.world import Actions, Click, Drag, GameOver, Input, feed, held, pressed

#: The systems for Tween and Lifetime. They run by themselves, after all others.
#: List them in `World(systems=...)` only to put a system of yours after them.
systems = stage("scene", run_tweens, expire)

__all__ = [
    "Actions",
    "Angle",
    "Bar",
    "Button",
    "Camera",
    "Click",
    "Clip",
    "Color",
    "Darkness",
    "Drag",
    "Emitter",
    "Facing",
    "Field",
    "Flash",
    "Focus",
    "Fog",
    "Frames",
    "GameOver",
    "Heading",
    "Input",
    "Lifetime",
    "Light",
    "Lobby",
    "MapLayer",
    "MapObject",
    "Menu",
    "Next",
    "Options",
    "Playing",
    "Position",
    "SaveSlots",
    "Say",
    "Shake",
    "Shape",
    "Sound",
    "SpawnedLayer",
    "Sprite",
    "Text",
    "TiledMap",
    "Tint",
    "Tween",
    "choose",
    "feed",
    "held",
    "pressed",
    "systems",
    "topmost",
    "translatable",
    "tween_done",
]
