"""Where the images and sounds are. All are Kenney's, which arcade bundles, or in `assets`."""

from pathlib import Path

from mien.scene import Frames, Sound

ASSETS = Path(__file__).parent / "assets"
INK = (14, 17, 26, 215)


def sound(name: str, volume: float = 0.3) -> Sound:
    return Sound(f":resources:sounds/{name}.wav", volume)


def _bundled(*names: str, fps: float = 8) -> Frames:
    mirrored = names[0].startswith("enemies/")  # those were drawn looking left
    return Frames([f":resources:images/{name}.png" for name in names], fps, mirrored=mirrored)


def _own(name: str) -> dict[str, Frames]:
    return {"still": Frames([str(ASSETS / f"{name}.png")])}


def _character(prefix: str) -> dict[str, Frames]:
    poses = {"idle": "idle", "jump": "jump", "fall": "fall", "strike": "walk3", "raise": "jump"}
    clips = {clip: _bundled(f"animated_characters/{prefix}_{pose}") for clip, pose in poses.items()}
    steps = [f"animated_characters/{prefix}_walk{n}" for n in range(8)]
    return {**clips, "walk": _bundled(*steps, fps=12), "run": _bundled(*steps, fps=22)}


#: Saves hold these names, and so no path of one computer.
ART = {
    "player": _character("female_adventurer/femaleAdventurer"),
    "guard": _character("zombie/zombie"),
    "boss": _character("robot/robot"),
    "frog": {"sit": _bundled("enemies/frog"), "hop": _bundled("enemies/frog_move")},
    "slime": {"ooze": _bundled("enemies/slimeBlue", "enemies/slimeBlue_move", fps=4)},
    "bee": {"fly": _bundled("enemies/bee")},
    "coin": {"spin": _bundled(*(f"items/gold_{n}" for n in (1, 2, 3, 4)))},
    "gem": {"still": _bundled("items/gemBlue")},
    **{name: _own(name) for name in ("sword", "heart", "gate", "shot", "dot")},
}
