"""A world in an arcade window. `WorldView` is the whole; its parts also work in any View."""

from mien.arcade.audio.sounds import Sounds
from mien.arcade.camera import FollowCamera
from mien.arcade.clock import Clock
from mien.arcade.draw.scenery import Scenery
from mien.arcade.draw.sprites import Sprites
from mien.arcade.game import Game
from mien.arcade.input.controls import Controls
from mien.arcade.inspector.inspector import Inspector
from mien.arcade.inspector.state_labels import StateLabels
from mien.arcade.menus.theme import Theme
from mien.arcade.playthrough import Playthrough
from mien.arcade.view import WorldView

__all__ = [
    "Clock",
    "Controls",
    "FollowCamera",
    "Game",
    "Inspector",
    "Playthrough",
    "Scenery",
    "Sounds",
    "Sprites",
    "StateLabels",
    "Theme",
    "WorldView",
]
