"""The art, the keys and the window. `Game` brings the title, the pause and the other screens."""

import sys

from level import ASSETS, Progress, build
from mien.arcade import Game
from mien.scene import Frames, SaveSlots

CONTROLS = {
    "left": ["left", "a", "pad leftstick left"],
    "right": ["right", "d", "pad leftstick right"],
    "up": ["up", "w", "pad leftstick up"],
    "down": ["down", "s", "pad leftstick down"],
}
ART = {
    name: {
        "stand": Frames.sheet(ASSETS / f"{name}.png", 128, count=1),
        "walk": Frames.sheet(ASSETS / f"{name}.png", 128, row=1, fps=12),
        "run": Frames.sheet(ASSETS / f"{name}.png", 128, row=1, fps=24),
    }
    for name in ("hero", "guard")
}
SLOTS = SaveSlots(note="Gems left: {gems_left}", shows=Progress)
LANGUAGES = ASSETS / "languages"

game = Game(build, "$name", art=ART, controls=CONTROLS, slots=SLOTS, languages=LANGUAGES)
if "--check" in sys.argv:  # shows that a build has all that it needs
    game.world.step(600)
    game.on_draw()
    print("$name works.")
elif __name__ == "__main__":
    game.run()
