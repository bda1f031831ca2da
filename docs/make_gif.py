"""Remakes demo.gif: the first guard, played against by a script, with the inspector open."""

import os
import sys
from pathlib import Path

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "1"

import arcade
from PIL import Image

from mien.behaviours import Patrol, Sight
from mien.scene import feed
from mien_demo.play import Play
from mien_demo.screens import build_game
from mien_demo.window import GameView, open_window

#: Ticks, and the actions held for them.
SCRIPT = [(170, ""), (60, "right"), (76, ""), (4, "attack"), (70, "")]
SKIPPED, TICKS_A_FRAME = 170, 5

screens, level = build_game(Path(os.devnull))
screens.change_state(screens.resources, "playing")
moves = [action.split() for ticks, action in SCRIPT for _ in range(ticks)]


def play() -> bool:
    feed(moves[level.tick], level)
    screens.step()
    return True


open_window()
view = GameView(Play(level, screens, play))
arcade.get_window().show_view(view)
view.inspector.open(level.query(Patrol, Sight)[0][0])
frames = []
for tick in range(len(moves)):
    view.clock.update(level.dt)
    if tick >= SKIPPED and tick % TICKS_A_FRAME == 0:
        view.inspector.open()  # which refreshes it
        view.on_draw()
        frames.append(arcade.get_image(0, 150, 1280, 570).convert("RGB"))

# One palette for all frames, so that only what moves is stored.
sample = Image.new("RGB", (1280, 570 * 4))
for at in range(4):
    sample.paste(frames[at * len(frames) // 4], (0, 570 * at))
palette = sample.quantize(96, Image.Quantize.FASTOCTREE)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
first.save(
    Path(__file__).with_name("demo.gif"), save_all=True, append_images=rest, duration=80, loop=0
)
