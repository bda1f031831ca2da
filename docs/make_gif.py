"""Remakes demo.gif: the first guard, played against by a script, with the inspector open."""

import os
import sys
import tempfile
from pathlib import Path

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "1"

import arcade
from PIL import Image

from mien_demo.main import make_parser
from mien_demo.window import open_window, show_view

#: Ticks, and the actions held for them.
SCRIPT = [(170, ""), (60, "right"), (76, ""), (4, "attack"), (70, "")]
SKIPPED, TICKS_A_FRAME = 170, 5

moves = [action.split() for ticks, action in SCRIPT for _ in range(ticks)]

open_window()
folder = tempfile.TemporaryDirectory()  # so that no player's settings apply
view = show_view("game", make_parser().parse_args(["--inspect"]), Path(folder.name))
level = view.world
view.play.bot = lambda world, player: moves[world.tick]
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
