"""Remakes the manual's pictures: all of them, or those named, as in `make_pictures.py fog maps`."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).parent.resolve()
#: What a page shows at an `arcade.run`: the page, the runs to pass over, and how to play first.
PAGES = {
    "arcade": ("arcade", 0, "wait(1)"),
    "effects": ("effects", 0, "wait(12)"),
    "light": ("light", 0, "wait(1)"),
    "fog": ("light", 1, "wait(1)"),
    "maps": ("maps", 0, "wait(1)"),
    "menus": ("menus", 1, "wait(60)"),
    "game": ("game", 0, "wait(1)"),
}
#: What the tutorial shows to a reader who has got as far as the picture, and how to play first.
TUTORIAL = {
    "tutorial-room": "wait(1)",
    "tutorial-guard": "wait(60)",
    "tutorial-title": "wait(1)",
    "tutorial-talk": "view.start(); hold(RIGHT, 30); wait(90)",
    "tutorial-win": "view.start(); hold(DOWN, 80); wait(250); hold(RIGHT, 210); hold(UP, 60)",
}
#: And these are of the demos.
DEMOS = {
    "stealth": "--scene stealth --ticks 420",
    "inspector": "--scene stealth --inspect --ticks 330",
}
ENV = os.environ | {"ARCADE_HEADLESS": "1"}
IN_PLACE_OF_RUN = """
import arcade
runs = iter(range({passed}, -1, -1))
def run(view):
    from arcade.key import DOWN, RIGHT, UP
    if next(runs):
        return
    def wait(ticks):
        for _ in range(ticks):
            view.window.dispatch_events()
            view.on_update(1 / 60)
            view.on_draw()
    def hold(key, ticks):
        view.window.dispatch_event("on_key_press", key, 0)
        wait(ticks)
        view.window.dispatch_event("on_key_release", key, 0)
    arcade.get_window().show_view(view)
    {play}
    arcade.get_image().convert("RGB").quantize(128).save({picture!r})
    raise SystemExit
arcade.run = run
"""


def blocks(text: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.S | re.M)


def shoot(code: list[str], passed: int, play: str, picture: Path) -> None:
    start = IN_PLACE_OF_RUN.format(passed=passed, play=play, picture=str(picture))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.py").write_text("\n".join([start, *code]), "utf-8")
        subprocess.run([sys.executable, "game.py"], cwd=folder, env=ENV, check=True)


def make(name: str) -> None:
    picture = DOCS / f"{name}.png"
    if name in PAGES:
        page, passed, play = PAGES[name]
        shoot(blocks((DOCS / f"{page}.md").read_text("utf-8"), "python"), passed, play, picture)
    elif name in TUTORIAL:
        above = (DOCS / "tutorial.md").read_text("utf-8").partition(f"({picture.name})")[0]
        lines_to_try = blocks(above, "py")[-1]  # which are no part of the finished file
        shoot([*blocks(above, "python"), lines_to_try], 0, TUTORIAL[name], picture)
    else:
        flags = [*DEMOS[name].split(), "--screenshot", str(picture)]
        subprocess.run([sys.executable, "-m", "mien_demo", "--bot", *flags], env=ENV, check=True)
        Image.open(picture).quantize(256, Image.Quantize.FASTOCTREE).save(picture)


if __name__ == "__main__":
    known = [*TUTORIAL, *PAGES, *DEMOS]
    if unknown := [name for name in sys.argv[1:] if name not in known]:
        sys.exit(f"There is no picture {unknown[0]!r}. There are: {', '.join(known)}.")
    for name in sys.argv[1:] or known:
        make(name)
