"""The platform game. To a `Game` it adds rewind, quick-save, hills, and the names of states."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

import arcade

import mien
from mien import MienError, Rewind, World
from mien.arcade import Game, StateLabels
from mien.files import Reloader
from mien.scene import Flash, Input, Lifetime, Playing, SaveSlots, Text
from mien_demo.art import ART, INK
from mien_demo.combat import Health
from mien_demo.critters import FROG_FILE, FROG_MODULES
from mien_demo.level import build_level
from mien_demo.player import Purse
from mien_demo.window.base import PlayView, line, time_played

CONTROLS = {
    "left": ["left", "a", "pad leftstick left", "pad dpad left"],
    "right": ["right", "d", "pad leftstick right", "pad dpad right"],
    "jump": ["space", "up", "w", "pad a"],
    "attack": ["j", "x", "mouse left", "pad x"],
    "dash": ["k", "lshift", "mouse right", "pad b", "pad righttrigger"],
    "pause": ["p", "escape", "pad start"],
    "rewind": ["r", "pad leftshoulder"],
    "quick_save": ["f5"],
    "quick_load": ["f9"],
}
HELP = (
    "A D move    Space jump    J attack    K dash    P pause    hold R rewind    "
    "F5 save    F9 load    F1 inspect"
)
WHITE = (255, 255, 255)
COVER = [
    Flash(INK[:3], seconds=None, alpha=150),
    line("Gem Keep", 44, WHITE, 210),
    line("Beat the robot and take its gem.", 17, WHITE, 164),
]


@dataclass
class Score:
    """What a save slot says of the level."""

    level: World

    @property
    def progress(self) -> str:
        coins = sum(purse.coins for _, purse in self.level.query(Purse))
        return f"Coins {coins}, {time_played(self.level)}"


class GemKeep(PlayView, Game):
    def __init__(self, flags: Namespace, folder: Path) -> None:
        super().__init__(
            lambda seed: build_level(),
            "Gem Keep",
            cover=COVER,
            slots=SaveSlots(note="{progress}", shows=Score),
            rewind=Rewind,
            reloaders=[lambda level: Reloader(level, FROG_FILE, FROG_MODULES)],
            art=ART,
            controls=CONTROLS,
            folder=folder / "platform",  # the stealth game's files are in the folder itself
        )
        self.background_color = (142, 196, 232)
        self.screens.add(self.screens.resources, Score(self.world))
        self.screens.spawn(Text(HELP, 11, window="bottom", offset=(0, -10), background=INK))
        self._labels = StateLabels(self.world, self.camera, self.sprites, only=Health)
        self._quick_save, self._rewound = folder / "quick-save.json", 0

    def on_tick(self) -> None:
        screens = self.screens
        can_rewind = {"playing", "paused", "over"}.intersection(screens.states(screens.resources))
        if can_rewind and "rewind" in screens.resource(Input).held:
            self._go_back()
        else:
            self._rewound = 0
            super().on_tick()
            self._save_or_load(screens.resource(Input))

    def _go_back(self) -> None:
        """In place of a tick, so neither the level nor the screens move on."""
        assert self.rewind
        if not self._rewound:
            self.start()
            self._say("Rewinding", seconds=0.1)
        if self._rewound % 3 == 0:  # snapshots are six ticks apart, so this is double speed
            self.rewind.back()
        self._rewound += 1
        self.controls.feed(self.screens)

    def _save_or_load(self, keys: Input) -> None:
        try:
            if "quick_save" in keys.pressed and self.playthrough.is_under_way:
                mien.save(self.world, self._quick_save)
                self.playthrough.note_kept()
                self._say("Saved")
            elif "quick_load" in keys.pressed:
                mien.load(self.world, self._quick_save)
                self.playthrough.note_kept()
                self.start()
                self._say("Loaded")
        except FileNotFoundError:
            self._say("Nothing saved yet: F5 saves")
        except MienError as error:
            self._say(str(error).splitlines()[0][:200])

    def _say(self, words: str, seconds: float = 2) -> None:
        for old, _ in self.screens.query(Lifetime):
            self.screens.despawn(old)
        notice = Text(words, window="bottom", offset=(0, 30), background=INK)
        self.screens.spawn(notice, Lifetime(seconds))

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
        if self.screens.query(Playing) and not self.inspector.is_open:
            self._labels.draw()
