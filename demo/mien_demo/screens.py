"""Title, playing, paused, won and lost: a machine in a small world that steps the level."""

from dataclasses import dataclass
from pathlib import Path

import mien
from mien import Machine, MienError, Rewind, State, World, child, scene
from mien.files import Reloader, replace_machine
from mien.scene import Flash, Input, Lifetime, Text, held, pressed
from mien_demo.art import INK, sound
from mien_demo.critters import FROG_FILE, FROG_MODULES
from mien_demo.level import build_level
from mien_demo.pickups import Gem
from mien_demo.player import Fallen, Purse

CONTROLS = {
    "left": ["left", "a", "pad leftstick left", "pad dpad left"],
    "right": ["right", "d", "pad leftstick right", "pad dpad right"],
    "jump": ["space", "up", "w", "pad a"],
    "attack": ["j", "x", "mouse left", "pad x"],
    "dash": ["k", "lshift", "mouse right", "pad b", "pad righttrigger"],
    "start": ["enter", "num enter", "pad a", "pad start"],
    "pause": ["p", "escape", "pad start"],
    "rewind": ["r", "pad leftshoulder"],
    "save": ["f5"],
    "load": ["f9"],
}
HELP = (
    "A D  move     Space  jump     J  attack     K  dash     P  pause     hold R  rewind     "
    "F5  save     F9  load     F1  inspect"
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
    dim = Flash(INK[:3], seconds=None, alpha=150)
    return [
        dim,
        Text(heading, 48, bold=True, offset=(0, 90)),
        child("hint", Text(hint, 17, offset=(0, 30))),
    ]


title = State("title", *banner("Gem Keep", "Beat the robot and take its gem.  Enter starts."))
playing = State("playing", Running())
paused = State("paused", *banner("Paused", "P goes on."))
rewinding = State(
    "rewinding", Rewinding(), Text("Rewinding", 20, window="top right", background=INK)
)
won = State("won", *banner("You won!", "Enter plays again."), sound("upgrade4"))
lost = State("lost", *banner("You fell", "Hold R to rewind, or Enter to start again."))
reminder = child("keys", Text(HELP, 11, window="bottom", offset=(0, -10), background=INK))
screen = State("screen", reminder, children=[title, playing, paused, rewinding, won, lost])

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
        screen.to(playing).on(Loaded),
    ],
)


def play(game: Game, running: Running) -> None:
    game.level.step()


def go_back(game: Game, rewinding: Rewinding, world: World) -> None:
    if world.tick % 3 == 0:  # snapshots are six ticks apart, so this is double speed
        game.rewind.back()


def save_and_load(game: Game, keys: Input, world: World) -> None:
    try:
        if "save" in keys.pressed:
            mien.save(game.level, game.quick_save)
            notice = "Saved"
        elif "load" in keys.pressed:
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
    return World(systems=[play, go_back, save_and_load, *scene.systems], resources=resources), level
