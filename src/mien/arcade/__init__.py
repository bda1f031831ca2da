"""A world in an arcade window. `WorldView` is the whole; its parts also work in any View."""

from mien.arcade.camera import FollowCamera
from mien.arcade.clock import Clock
from mien.arcade.controls import Controls
from mien.arcade.inspector import Inspector
from mien.arcade.labels import StateLabels
from mien.arcade.scenery import Scenery
from mien.arcade.sounds import Sounds
from mien.arcade.sprites import Sprites
from mien.arcade.view import WorldView

__all__ = [
    "Clock",
    "Controls",
    "FollowCamera",
    "Inspector",
    "Scenery",
    "Sounds",
    "Sprites",
    "StateLabels",
    "WorldView",
]
