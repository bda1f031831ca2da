"""The title, the menus and the win screen: a small world that steps the level."""

from dataclasses import dataclass

from mien import Machine, State, World, child
from mien.scene import Flash, Input, Menu, SaveSlots, pressed
from mien_demo.menus import PAUSE_MENU, TITLE_MENU, TO_TITLE, menus
from mien_demo.stealth.level import build_level
from mien_demo.stealth.parts import Bag
from mien_demo.stealth.rooms import ALL_GOLD, Room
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
    """What the win screen and a save slot say of the level."""

    level: World

    @property
    def progress(self) -> str:
        minutes, seconds = divmod(int(self.level.tick * self.level.dt), 60)
        return f"{self.level.resource(Bag).gold} of {ALL_GOLD} gold, {minutes}:{seconds:02}"

    @property
    def captures(self) -> int:
        return self.level.resource(Bag).captures

    @property
    def room(self) -> str:
        return self.level.resource(Room).name


def line(
    words: str, size: int, color: tuple[int, ...], y: int, shows: type | None = None
) -> object:
    return child(f"at {y}", label(words, size, color, shows=shows, window="center", offset=(0, y)))


title = State(
    "title",
    TITLE_MENU,
    line("THE MOONSTONE", 52, CYAN, 190),
    line("a small burglary", 20, DIM, 138),
    line("Move with the arrows, WASD or the stick", 16, DIM, -160),
)
playing, paused = State("playing", Running()), State("paused", PAUSE_MENU)
won = State(
    "won",
    *(Menu(TO_TITLE), sound("upgrade5")),
    line("CLEAN AWAY!", 52, CYAN, 190),
    line("{progress}", 24, GOLD, 120, shows=Score),
    line("Times caught: {captures}", 24, PALE, 76, shows=Score),
)
dusk, slots = Flash(NIGHT, seconds=None, alpha=185), SaveSlots(True, "{room}, {progress}", Score)
menu = menus([title, paused, won], playing, dusk, slots)


def build_game() -> tuple[World, World]:
    """The screens, and the level that they step."""
    level = build_level()
    start = level.snapshot()

    def play(_: Running) -> None:
        level.step()

    def restart() -> None:
        level.restore(start)

    def has_escaped() -> bool:
        return level.is_in(level.resources, escaped)

    machine = Machine(
        "screens",
        states=[menu.state, playing],
        transitions=[
            title.to(playing).when(pressed("start")),
            playing.to(won).when(has_escaped),
            playing.to(paused).when(pressed("pause")),
            paused.to(playing).when(pressed("pause")),
            *(state.to(title).when(pressed("title")).do(restart) for state in (paused, won)),
            *menu.moves,
        ],
    )
    return World(systems=[play], resources=[machine, Input(), Score(level)]), level
