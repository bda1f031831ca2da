"""Title, playing, paused, won and lost: a machine in a small world that steps the level."""

from dataclasses import dataclass
from pathlib import Path

import mien
from mien import Machine, MienError, Rewind, State, World
from mien.files import Reloader, replace_machine
from mien.scene import Input, pressed
from mien_demo.art import sound
from mien_demo.critters import FROG_FILE, FROG_MODULES
from mien_demo.level import build_level
from mien_demo.pickups import Gem
from mien_demo.player import Fallen, Purse


@dataclass(frozen=True)
class Banner:
    title: str
    hint: str


@dataclass(frozen=True)
class Running:
    pass


@dataclass(frozen=True)
class Rewinding:
    pass


@dataclass(frozen=True)
class Outcome:
    word: str


@dataclass
class Notice:
    text: str = ""
    until: int = 0


@dataclass
class Game:
    """The screens' handle on the level. That world is never saved, so this may hold anything."""

    level: World
    rewind: Rewind
    frogs: Reloader
    quick_save: Path


class Loaded:
    pass


def holds_rewind(keys: Input) -> bool:
    return "rewind" in keys.held


def lets_go(keys: Input) -> bool:
    return not holds_rewind(keys)


def has_gem(game: Game) -> bool:
    return bool(game.level.query(Purse, Gem))


def has_fallen(game: Game) -> bool:
    return bool(game.level.query(Fallen))


def restart(game: Game) -> None:
    beginning = build_level()
    replace_machine(beginning, game.frogs.machine)
    mien.loads(game.level, mien.dumps(beginning))


title = State("title", Banner("Gem Keep", "Beat the robot and take its gem.  Enter starts."))
playing = State("playing", Running())
paused = State("paused", Banner("Paused", "P goes on."))
rewinding = State("rewinding", Rewinding())
won = State("won", Outcome("won"), Banner("You won!", "Enter plays again."), sound("upgrade4"))
lost = State(
    "lost", Outcome("lost"), Banner("You fell", "Hold R to rewind, or Enter to start again.")
)
screen = State("screen", children=[title, playing, paused, rewinding, won, lost])

screens = Machine(
    "screens",
    states=[screen],
    transitions=[
        title.to(playing).when(pressed("start")),
        playing.to(won).when(has_gem),
        playing.to(lost).when(has_fallen).held(0.8),
        playing.to(paused).when(pressed("pause")),
        paused.to(playing).when(pressed("pause")),
        *(state.to(rewinding).when(holds_rewind) for state in (playing, paused, lost)),
        rewinding.to(playing).when(lets_go),
        *(state.to(playing).when(pressed("start")).do(restart) for state in (won, lost)),
        screen.to(playing).on(Loaded),
    ],
)


def play(game: Game, running: Running) -> None:
    game.level.step()


def go_back(game: Game, rewinding: Rewinding, world: World) -> None:
    if world.tick % 3 == 0:  # snapshots are six ticks apart, so this is double speed
        game.rewind.back()


def save_and_load(game: Game, keys: Input, notice: Notice, world: World) -> None:
    try:
        if "save" in keys.pressed:
            mien.save(game.level, game.quick_save)
            notice.text = "Saved"
        elif "load" in keys.pressed:
            mien.load(game.level, game.quick_save)
            world.send(world.resources, Loaded())
            notice.text = "Loaded"
        else:
            return
    except FileNotFoundError:
        notice.text = "Nothing saved yet: F5 saves"
    except MienError as error:
        notice.text = str(error).splitlines()[0]
    notice.until = world.tick + 120


def build_game(quick_save: Path) -> tuple[World, Game]:
    level = build_level()
    game = Game(level, Rewind(level), Reloader(level, FROG_FILE, FROG_MODULES), quick_save)
    resources = [game, Input(), Notice(), screens]
    return World(systems=[play, go_back, save_and_load], resources=resources), game
