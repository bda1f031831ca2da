"""Remakes the manual's pictures. Each is what a page's code shows at its first `arcade.run`."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent.resolve()
#: By page: how many ticks to play first.
TICKS = {"tutorial": 60, "arcade": 1, "effects": 12, "maps": 1}
IN_PLACE_OF_RUN = """
import arcade
def run(view):
    arcade.get_window().show_view(view)
    for _ in range({ticks}):
        view.clock.update(1 / 60)
        view.on_draw()
    arcade.get_image().convert("RGB").quantize(128).save({picture!r})
    raise SystemExit
arcade.run = run
"""

for page, ticks in TICKS.items():
    blocks = re.findall(r"^```python\n(.*?)^```$", (DOCS / f"{page}.md").read_text(), re.S | re.M)
    start = IN_PLACE_OF_RUN.format(ticks=ticks, picture=str(DOCS / f"{page}.png"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.py").write_text("\n".join([start, *blocks]))
        env = os.environ | {"ARCADE_HEADLESS": "1"}
        subprocess.run([sys.executable, "game.py"], cwd=folder, env=env, check=True)
