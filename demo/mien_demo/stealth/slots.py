"""A save slot: one file, and what the menus say of it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import mien
from mien import MienError, World
from mien.scene import Lifetime
from mien_demo.stealth.parts import Bag
from mien_demo.stealth.rooms import ALL_GOLD, Room
from mien_demo.stealth.style import PANEL, label


@dataclass
class Captions:
    one: str = ""
    two: str = ""
    three: str = ""


def progress(level: World) -> str:
    minutes, seconds = divmod(int(level.tick * level.dt), 60)
    return f"{level.resource(Bag).gold} of {ALL_GOLD} gold, {minutes}:{seconds:02}"


@dataclass
class Slot:
    level: World
    file: Path

    def save(self, screens: World) -> None:
        note, news = f"{self.level.resource(Room).name}, {progress(self.level)}", "Saved"
        try:
            mien.save(self.level, self.file, note)
        except MienError:
            news = "Could not save!"
        screens.spawn(label(news, 22, window="top", background=PANEL), Lifetime(2))

    def load(self, screens: World) -> None:
        with suppress(MienError):  # its caption says what is wrong, and the menu stays open
            mien.load(self.level, self.file)
            screens.change_state(screens.resources, "playing")

    def describe(self) -> str:
        try:
            return mien.read_note(self.file)
        except MienError:
            return "damaged" if self.file.exists() else "empty"
