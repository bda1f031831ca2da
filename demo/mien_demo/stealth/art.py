"""The pictures that sprites name. Loot needs none here: it is drawn from the maps' tileset."""

from pathlib import Path

from mien.scene import Frames
from mien_demo.stealth.style import ASSETS

WAYS = ("down", "up", "right", "left")  # the rows of a character's sheet


def character(name: str) -> dict[str, Frames]:
    sheet = ASSETS / f"{name}.png"
    clips = {"slump": Frames.sheet(sheet, 16, row=4, count=2, fps=2)}
    for row, way in enumerate(WAYS):
        clips[f"stand_{way}"] = Frames.sheet(sheet, 16, row, count=1)
        clips[f"walk_{way}"] = Frames.sheet(sheet, 16, row, fps=8)
        clips[f"run_{way}"] = Frames.sheet(sheet, 16, row, fps=15)
    return clips


def face(name: str) -> Frames:
    return Frames.sheet(ASSETS / f"{name}.png", 16, count=1)


def door(row: int) -> dict[str, Frames]:
    sheet = ASSETS / "doors.png"
    return {
        "shut": Frames.sheet(sheet, (32, 16), row, count=1),
        "open": Frames.sheet(sheet, (32, 16), row, fps=14, loop=False),
    }


def mark(row: int) -> Frames:
    return Frames.sheet(ASSETS / "marks.png", (16, 48), row, fps=4)


ART: dict[str, Path | Frames | dict[str, Frames]] = {
    **{name: character(name) for name in ("thief", "wren", "guard")},
    **{name: mark(row) for row, name in enumerate(("!", "?", "zzz", "stars"))},
    **{
        f"{key} door": door(row) for row, key in enumerate(("brass key", "silver key", "moonstone"))
    },
    "Wren's face": face("wren"),
    "Magpie's face": face("thief"),
    "Captain's face": face("guard"),
    "puff": ASSETS / "puff.png",
}
