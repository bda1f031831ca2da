"""The platform game's view. All that it adds is hills, and the names of states."""

import arcade

from mien.arcade import StateLabels
from mien_demo.art import ART
from mien_demo.combat import Health
from mien_demo.play import Play
from mien_demo.screens import CONTROLS, Game, Running
from mien_demo.window.base import PlayView


class GameView(PlayView):
    def __init__(self, play: Play) -> None:
        game = play.outer.resource(Game)
        super().__init__(
            play,
            art=ART,
            controls=CONTROLS,
            # The stealth game's slots and settings are in the folder itself.
            folder=play.folder and play.folder / "platform",
            reloaders=[game.frogs],
            rewind=game.rewind,
        )
        self.background_color = (142, 196, 232)
        self._labels = StateLabels(self.world, self.camera, self.sprites, only=Health)

    def draw_background(self) -> None:
        left = self.camera.bottom_left.x
        for depth, colour, size in ((0.8, (160, 208, 226), 620), (0.55, (150, 204, 190), 430)):
            first = int(left * (1 - depth) // size) - 1
            for n in range(first, first + int(self.camera.width // size) + 4):
                tall = size * (0.95 + n * 7 % 5 / 9)
                arcade.draw_ellipse_filled(
                    n * size + left * depth, 130, size * 1.5, tall, colour, num_segments=48
                )

    def draw_hud(self) -> None:
        if self.play.outer.query(Running) and not self.inspector.is_open:
            self._labels.draw()
