"""The fighting game, which asks who plays unless it is online."""

from argparse import Namespace
from pathlib import Path

from mien.arcade import Game
from mien.scene import Lobby, Playing, SaveSlots
from mien_demo.versus import ART, CONTROLS, Score, build_world, choosing
from mien_demo.window.base import PlayView


class Versus(PlayView, Game):
    def __init__(self, flags: Namespace, folder: Path) -> None:
        first, second = CONTROLS
        super().__init__(
            lambda seed: build_world(),
            "Versus",
            players=2,
            lobby=Lobby(bind=flags.bind),
            slots=SaveSlots(note="Round {round}, {one} : {two}", shows=Score),
            art=ART,
            controls=[first | {"pause": ["escape", "pad start"]}, second],
            folder=folder / "versus",
        )
        self.background_color = (142, 196, 232)

    def on_tick(self) -> None:
        is_on_keyboard = not (self.session or self.play.bot or self.play.replay)
        if is_on_keyboard and self.world.steps == 0 and self.screens.query(Playing):
            self.world.change_state(self.world.resources, choosing)
        super().on_tick()
