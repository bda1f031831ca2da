"""The screens and the window. The screens are a second world, which steps the level."""

import sys

import arcade

from level import ASSETS, Progress, build
from mien import Machine, State, World
from mien.arcade import WorldView
from mien.scene import Button, Frames, Input, Menu, Options, SaveSlots, pressed

NAME = "$name"
CONTROLS = {
    "left": ["left", "a", "pad leftstick left"],
    "right": ["right", "d", "pad leftstick right"],
    "up": ["up", "w", "pad leftstick up"],
    "down": ["down", "s", "pad leftstick down"],
    "pause": ["escape", "pad start"],
}


def clips(sheet: str) -> dict[str, Frames]:
    return {
        "stand": Frames.sheet(ASSETS / sheet, 128, count=1),
        "walk": Frames.sheet(ASSETS / sheet, 128, row=1, fps=12),
        "run": Frames.sheet(ASSETS / sheet, 128, row=1, fps=24),
    }


ART = {"hero": clips("hero.png"), "guard": clips("guard.png")}

level = build()
beginning = level.snapshot()


class Running:
    """While the screens have this, the level moves."""


def play(running: Running) -> None:
    level.step()


def restart() -> None:
    level.restore(beginning)


def has_won() -> bool:
    return level.resource(Progress).gems_left == 0


def is_caught() -> bool:
    return level.resource(Progress).caught


LOAD, OPTIONS = Button("Load", "load"), Button("Options", "options")
AGAIN, QUIT = Button("Play again", "start"), Button("Quit", "quit")
PAUSE = Button("Resume", "pause"), Button("Save", "save"), LOAD, OPTIONS, QUIT

title = State("title", Menu(Button("Play", "start"), LOAD, OPTIONS, QUIT, title=NAME))
paused = State("paused", Menu(*PAUSE, title="Paused", back="pause"))
won = State("won", Menu(AGAIN, QUIT, title="You won!"))
lost = State("lost", Menu(AGAIN, LOAD, QUIT, title="Caught!"))
menu = State("menu", children=[title, paused, won, lost])
playing = State("playing", Running())
options, loading = State("options", Options()), State("loading", SaveSlots())
saving = State("saving", SaveSlots(saving=True, note="Gems left: {gems_left}", shows=Progress))
machine = Machine(
    "screens",
    states=[menu, playing, options, saving, loading],
    transitions=[
        menu.to(playing).when(pressed("start")).do(restart),
        playing.to(won).when(has_won),
        playing.to(lost).when(is_caught),
        playing.to(paused).when(pressed("pause")),
        paused.to(playing).when(pressed("pause")),
        menu.to(options).when(pressed("options")),
        menu.to(saving).when(pressed("save")),
        menu.to(loading).when(pressed("load")),
        loading.to(playing).when(pressed("loaded")),
        # `resume` goes back to whichever menu led here.
        *(each.to(menu.resume()).when(pressed("back")) for each in (options, saving, loading)),
        menu.to(title).when(pressed("quit")).do(arcade.exit),
    ],
)
screens = World(systems=[play], resources=[machine, Input()])

if __name__ == "__main__":
    arcade.Window(1280, 720, NAME, resizable=True)
    view = WorldView(
        level,
        screens=screens,
        art=ART,
        controls=CONTROLS,
        height=720,
        folder=NAME,
        languages=ASSETS / "languages",
    )
    if "--check" in sys.argv:  # shows that a build has all that it needs
        level.step(600)
        view.on_draw()
        print(f"{NAME} works.")
    else:
        arcade.run(view)
