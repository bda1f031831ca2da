"""Title, playing, paused, won and lost: a machine in a small world that steps the level."""

from dataclasses import dataclass
from pathlib import Path

import mien
from mien import Machine, MienError, Rewind, State, World, child
from mien.files import Reloader, replace_machine
from mien.scene import Button, Flash, Input, Lifetime, Menu, SaveSlots, Text, held, pressed
from mien_demo.art import INK, sound
from mien_demo.critters import FROG_FILE, FROG_MODULES
from mien_demo.level import build_level
from mien_demo.menus import LOAD, PAUSE_MENU, TITLE_MENU, TO_TITLE, menus
from mien_demo.pickups import Gem
from mien_demo.player import Fallen, Purse

CONTROLS = {
    "left": ["left", "a", "pad leftstick left", "pad dpad left"],
    "right": ["right", "d", "pad leftstick right", "pad dpad right"],
    "jump": ["space", "up", "w", "pad a"],
    "attack": ["j", "x", "mouse left", "pad x"],
    "dash": ["k", "lshift", "mouse right", "pad b", "pad righttrigger"],
    "pause": ["p", "escape", "pad start"],
    "rewind": ["r", "pad leftshoulder"],
    "quick_save": ["f5"],
    "quick_load": ["f9"],
}
HELP = (
    "A D move    Space jump    J attack    K dash    P pause    hold R rewind    "
    "F5 save    F9 load    F1 inspect"
)


@dataclass(frozen=True)
class Running:
    pass


@dataclass(frozen=True)
class Rewinding:
    pass


@dataclass
class Game:
    """The screens' handle on the level. That world is never saved, so this may hold anything."""

    level: World
    rewind: Rewind
    frogs: Reloader
    quick_save: Path

    @property
    def progress(self) -> str:
        minutes, seconds = divmod(int(self.level.tick * self.level.dt), 60)
        coins = sum(purse.coins for _, purse in self.level.query(Purse))
        return f"Coins {coins}, {minutes}:{seconds:02}"


class Loaded:
    pass


def lets_go(keys: Input) -> bool:
    return "rewind" not in keys.held


def has_gem(game: Game) -> bool:
    return bool(game.level.query(Purse, Gem))


def has_fallen(game: Game) -> bool:
    return bool(game.level.query(Fallen))


def restart(game: Game) -> None:
    beginning = build_level()
    replace_machine(beginning, game.frogs.machine)
    mien.loads(game.level, mien.dumps(beginning))


def banner(heading: str, hint: str) -> list[object]:
    return [
        child("heading", Text(heading, 44, bold=True, offset=(0, 190))),
        child("hint", Text(hint, 17, offset=(0, 138))),
    ]


AGAIN = Menu(Button("Play again", "start"), LOAD, TO_TITLE)
title = State("title", TITLE_MENU, *banner("Gem Keep", "Beat the robot and take its gem."))
playing = State("playing", Running())
paused = State("paused", PAUSE_MENU)
rewinding = State(
    "rewinding", Rewinding(), Text("Rewinding", 20, window="top right", background=INK)
)
won = State("won", AGAIN, *banner("You won!", "The gem is yours."), sound("upgrade4"))
lost = State("lost", AGAIN, *banner("You fell", "Hold R to rewind."))
dim, slots = Flash(INK[:3], seconds=None, alpha=150), SaveSlots(True, "{progress}", Game)
menu = menus([title, paused, won, lost], playing, dim, slots)
reminder = child("keys", Text(HELP, 11, window="bottom", offset=(0, -10), background=INK))
screen = State("screen", reminder, children=[menu.state, playing, rewinding])

screens = Machine(
    "screens",
    states=[screen],
    transitions=[
        title.to(playing).when(pressed("start")),
        playing.to(won).when(has_gem),
        playing.to(lost).when(has_fallen).held(0.8),
        playing.to(paused).when(pressed("pause")),
        paused.to(playing).when(pressed("pause")),
        *(state.to(rewinding).when(held("rewind")) for state in (playing, paused, lost)),
        rewinding.to(playing).when(lets_go),
        *(state.to(playing).when(pressed("start")).do(restart) for state in (won, lost)),
        *(state.to(title).when(pressed("title")).do(restart) for state in (paused, won, lost)),
        screen.to(playing).on(Loaded),
        *menu.moves,
    ],
)


def play(game: Game, running: Running) -> None:
    game.level.step()


def go_back(game: Game, rewinding: Rewinding, world: World) -> None:
    if world.tick % 3 == 0:  # snapshots are six ticks apart, so this is double speed
        game.rewind.back()


def save_and_load(game: Game, keys: Input, world: World) -> None:
    try:
        if "quick_save" in keys.pressed:
            mien.save(game.level, game.quick_save)
            notice = "Saved"
        elif "quick_load" in keys.pressed:
            mien.load(game.level, game.quick_save)
            world.send(world.resources, Loaded())
            notice = "Loaded"
        else:
            return
    except FileNotFoundError:
        notice = "Nothing saved yet: F5 saves"
    except MienError as error:
        notice = str(error).splitlines()[0][:200]
    for old, _ in world.query(Lifetime):
        world.despawn(old)
    world.spawn(Text(notice, window="bottom", offset=(0, 30), background=INK), Lifetime(2))


def build_game(folder: Path) -> tuple[World, World]:
    """The screens, and the level that they step."""
    level, quick_save = build_level(), folder / "quick-save.json"
    game = Game(level, Rewind(level), Reloader(level, FROG_FILE, FROG_MODULES), quick_save)
    resources = [game, Input(), screens]
    return World(systems=[play, go_back, save_and_load], resources=resources), level
