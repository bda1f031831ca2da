"""The title, the menus and the win screen: a small world that steps the level."""

from dataclasses import dataclass
from pathlib import Path

from mien import Machine, State, World, child, scene
from mien.scene import Flash, Input, pressed
from mien_demo.stealth.level import build_level
from mien_demo.stealth.menu import Row, menu
from mien_demo.stealth.parts import Bag
from mien_demo.stealth.slots import Captions, Slot, progress
from mien_demo.stealth.story import escaped
from mien_demo.stealth.style import CYAN, DIM, GOLD, NIGHT, PALE, label, sound

CONTROLS = {
    "left": ["a", "left", "pad leftstick left", "pad dpad left"],
    "right": ["d", "right", "pad leftstick right", "pad dpad right"],
    "up": ["w", "up", "pad leftstick up", "pad dpad up"],
    "down": ["s", "down", "pad leftstick down", "pad dpad down"],
    "confirm": ["enter", "e", "pad a"],
    "smoke": ["space", "pad x"],
    "pause": ["escape", "p", "pad start"],
}


class Running:
    """A resource while the level should go on."""


@dataclass
class Score:
    progress: str = ""
    captures: int = 0


def line(
    words: str, size: int, color: tuple[int, ...], y: int, shows: type | None = None
) -> object:
    return child(f"at {y}", label(words, size, color, shows=shows, window="center", offset=(0, y)))


DUSK = Flash(NIGHT, seconds=None, alpha=185)
title = State(
    "title",
    DUSK,
    line("THE MOONSTONE", 72, CYAN, 130),
    line("a small burglary", 24, DIM, 50),
    line("Enter / pad A: begin", 26, GOLD, -50),
    line("Esc / pad Start: load", 26, PALE, -100),
    line("Move with the arrows, WASD or the stick", 18, DIM, -200),
)
playing = State("playing", Running())
won = State(
    "won",
    *(DUSK, sound("upgrade5")),
    line("CLEAN AWAY!", 64, CYAN, 130),
    line("{progress}", 28, GOLD, 20, shows=Score),
    line("Times caught: {captures}", 28, PALE, -30, shows=Score),
    line("Enter / pad A", 18, DIM, -150),
)


def build_game(folder: Path) -> tuple[World, World]:
    """The screens, and the level that they step. Saves go in `folder`."""
    level = build_level()
    start = level.snapshot()

    def play(_: Running) -> None:
        level.step()

    def restart() -> None:
        level.restore(start)

    def has_escaped() -> bool:
        return level.is_in(level.resources, escaped)

    def tally(score: Score) -> None:
        score.progress, score.captures = progress(level), level.resource(Bag).captures

    slots = [Slot(level, folder / f"slot{n}.json") for n in (1, 2, 3)]

    def read_slots(captions: Captions) -> None:
        captions.one, captions.two, captions.three = [slot.describe() for slot in slots]

    names = "1: {one}", "2: {two}", "3: {three}"
    saves = [Row(name, playing, slot.save) for name, slot in zip(names, slots, strict=True)]
    loads = [Row(name, None, slot.load) for name, slot in zip(names, slots, strict=True)]
    saving = menu("saving", "Save", saves, shows=Captions)
    loading = menu("loading", "Load", loads, shows=Captions)
    opening = menu("opening", "Load", loads, shows=Captions)
    choices = [Row("Resume", playing), Row("Save", saving.state), Row("Load", loading.state)]
    paused = menu("paused", "Paused", [*choices, Row("Quit to title", title, restart)])
    menus = paused, saving, loading, opening
    in_menu = State("menu", DUSK, children=[m.state for m in menus], on_enter=read_slots)

    machine = Machine(
        "screens",
        states=[title, playing, in_menu, won],
        transitions=[
            title.to(playing).when(pressed("confirm")),
            title.to(opening.state).when(pressed("pause")),
            playing.to(won).when(has_escaped).do(tally),
            playing.to(paused.state).when(pressed("pause")),
            won.to(title).when(pressed("confirm")).after(1).do(restart),
            paused.state.to(playing).when(pressed("pause")),
            saving.state.to(paused.state).when(pressed("pause")),
            loading.state.to(paused.state).when(pressed("pause")),
            opening.state.to(title).when(pressed("pause")),
            *(move for m in menus for move in m.moves),
        ],
    )
    resources = machine, Input(), Score(), Captions()
    return World(systems=[play, *scene.systems], resources=resources), level
