"""The screens that both games have, and the ways between them."""

from typing import NamedTuple

from mien import State, Transition
from mien.scene import Button, Flash, Menu, Options, SaveSlots, pressed

LOAD, OPTIONS = Button("Load", "load"), Button("Options", "options")
TO_TITLE = Button("Quit to title", "title")
TITLE_MENU = Menu(Button("Play", "start"), LOAD, OPTIONS, Button("Quit", "quit"))
PAUSE_MENU = Menu(
    *(Button("Resume", "pause"), Button("Save", "save"), LOAD, OPTIONS, TO_TITLE),
    title="Paused",
    back="pause",
)


class Menus(NamedTuple):
    state: State
    moves: list[Transition]


def menus(first: list[State], playing: State, dim: Flash, slots: SaveSlots) -> Menus:
    """Adds the options and the save slots behind a game's `first` screens."""
    front, closed = State("front", children=first), State("closed")
    options = State("options", Options())
    saving, loading = State("saving", slots), State("loading", SaveSlots())
    behind = State("behind", children=[options, saving, loading])
    moves = [
        front.to(options).when(pressed("options")),
        front.to(saving).when(pressed("save")),
        front.to(loading).when(pressed("load")),
        front.to(closed).when(pressed("quit")),
        behind.to(front.resume()).when(pressed("back")),  # to whichever screen led here
        loading.to(playing).when(pressed("loaded")),
    ]
    return Menus(State("menu", dim, children=[front, behind, closed]), moves)
