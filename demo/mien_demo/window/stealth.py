"""The stealth game: its cover, its ending and its theme."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from mien import World
from mien.arcade import Game, Theme
from mien.scene import Flash, SaveSlots
from mien_demo.stealth.art import ART
from mien_demo.stealth.controls import CONTROLS
from mien_demo.stealth.level import build_level
from mien_demo.stealth.parts import Bag
from mien_demo.stealth.rooms import ALL_GOLD, Room
from mien_demo.stealth.story import SNEAK
from mien_demo.stealth.style import CYAN, DIM, GOLD, NIGHT, PALE
from mien_demo.window.base import PlayView, line, time_played


@dataclass
class Score:
    """What the ending and a save slot say of the level."""

    level: World

    @property
    def progress(self) -> str:
        return f"{self.level.resource(Bag).gold} of {ALL_GOLD} gold, {time_played(self.level)}"

    @property
    def room(self) -> str:
        return self.level.resource(Room).name


THEME = Theme(panel=(*NIGHT, 240), button=(44, 38, 72), hover=(70, 62, 112), accent=CYAN)
COVER = [
    SNEAK,
    Flash(NIGHT, seconds=None, alpha=185),
    line("THE MOONSTONE", 52, CYAN, 210),
    line("a small burglary", 20, DIM, 162),
    line("Move with the arrows, WASD or the stick", 16, DIM, -190),
]
ENDING = [
    line("{progress}", 24, GOLD, 200, Score),
    line("Times caught: {captures}", 24, PALE, 156, Bag),
]


class Moonstone(PlayView, Game):
    def __init__(self, flags: Namespace, folder: Path) -> None:
        super().__init__(
            lambda seed: build_level(),
            "The Moonstone",
            cover=COVER,
            ending=ENDING,
            slots=SaveSlots(note="{room}, {progress}", shows=Score),
            art=ART,
            controls=CONTROLS,
            theme=THEME,
            folder=folder,
        )
        self.screens.add(self.screens.resources, Score(self.world))
