"""Remakes the manual's pictures. Each is what a page's code shows at an `arcade.run`."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).parent.resolve()
#: By page, or "page:picture": how many runs to pass over, and how many ticks to play first.
PAGES = {
    "tutorial": (0, 60),
    "arcade": (0, 1),
    "effects": (0, 12),
    "light": (0, 1),
    "light:fog": (1, 1),
    "maps": (0, 1),
    "menus": (1, 60),
    "game": (0, 1),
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
    if next(runs):
        return
    arcade.get_window().show_view(view)
    for _ in range({ticks}):
        view.on_update(1 / 60)
        view.on_draw()
    arcade.get_image().convert("RGB").quantize(128).save({picture!r})
    raise SystemExit
arcade.run = run
"""

for key, (passed, ticks) in PAGES.items():
    page, name = key.split(":")[0], key.split(":")[-1]
    blocks = re.findall(r"^```python\n(.*?)^```$", (DOCS / f"{page}.md").read_text(), re.S | re.M)
    start = IN_PLACE_OF_RUN.format(passed=passed, ticks=ticks, picture=str(DOCS / f"{name}.png"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.py").write_text("\n".join([start, *blocks]))
        subprocess.run([sys.executable, "game.py"], cwd=folder, env=ENV, check=True)

for name, flags in DEMOS.items():
    picture = DOCS / f"{name}.png"
    command = [sys.executable, "-m", "mien_demo", "--bot", *flags.split(), "--screenshot", picture]
    subprocess.run(command, env=ENV, check=True)
    Image.open(picture).quantize(256, Image.Quantize.FASTOCTREE).save(picture)
