"""Everything that `--scene` can name. A new scene is one more row of `SCENES`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from mien import World
from mien.scene import feed
from mien_demo import bot, screens, swarm, versus_start
from mien_demo.play import Play
from mien_demo.stealth import bot as stealth_bot
from mien_demo.stealth import screens as stealth_screens


@dataclass(frozen=True)
class Scene:
    #: Its button in the menu of games.
    label: str
    #: Takes the flags, and the folder of the player's files.
    start: Callable[[Namespace, Path], Play]
    #: Feeds its worlds for one tick, for --bot.
    bot: Callable[[Play], None]
    #: A name in `mien_demo.window`, which cannot be imported until there is a display.
    view: str
    #: Adds the flags that only this scene has.
    flags: Callable[[ArgumentParser], object] = lambda parser: None


def count(text: str) -> int:
    if not text.isdecimal() or int(text) > 10**6:
        raise ArgumentTypeError(f"{text!r} is not a whole number up to a million")
    return int(text)


def _game(build: Callable[[Path], tuple[World, World]]) -> Callable[[Namespace, Path], Play]:
    def start(options: Namespace, folder: Path) -> Play:
        outer, level = build(folder)
        if options.inspect or options.replay or options.bot or options.no_window:
            outer.change_state(outer.resources, "playing")
        return Play(level, outer, folder=folder)

    return start


def _holding(choose: Callable[[World], Collection[str]]) -> Callable[[Play], None]:
    return lambda play: feed(choose(play.world), play.world, play.outer)


SCENES = {
    "game": Scene(
        "Gem Keep: a platform game", _game(screens.build_game), _holding(bot.choose), "GameView"
    ),
    "stealth": Scene(
        "The Moonstone: a stealth game",
        _game(lambda folder: stealth_screens.build_game()),
        _holding(stealth_bot.choose),
        "stealth_view",
    ),
    "versus": Scene(
        "Versus: a fighting game",
        versus_start.start,
        versus_start.bot,
        "versus_view",
        versus_start.add_flags,
    ),
    "swarm": Scene(
        "Swarm: thousands of agents",
        lambda options, folder: Play(swarm.build_swarm(options.count)),
        lambda play: swarm.circle_pointer(play.world),
        "SwarmView",
        lambda parser: parser.add_argument(
            "--count", type=count, default=3000, metavar="N", help="agents in the swarm"
        ),
    ),
}
