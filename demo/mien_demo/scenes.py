"""Everything that `--scene` can name. Each has a view too, in `window.VIEWS`."""

from argparse import Namespace
from collections.abc import Callable
from typing import NamedTuple

from mien import World
from mien_demo import bot, level, swarm, versus
from mien_demo.play import Bot
from mien_demo.stealth import bot as stealth_bot
from mien_demo.stealth import level as stealth_level


class Scene(NamedTuple):
    #: Its button in the menu of games.
    label: str
    #: Makes its world from the flags, for a run with no window.
    build: Callable[[Namespace], World]
    bot: Bot


SCENES = {
    "game": Scene(
        "Gem Keep: a platform game",
        lambda flags: level.build_level(),
        lambda world, player: bot.choose(world),
    ),
    "stealth": Scene(
        "The Moonstone: a stealth game",
        lambda flags: stealth_level.build_level(),
        lambda world, player: stealth_bot.choose(world),
    ),
    "versus": Scene("Versus: a fighting game", lambda flags: versus.build_world(), versus.choose),
    "swarm": Scene(
        "Swarm: thousands of agents",
        lambda flags: swarm.build_swarm(flags.count),
        lambda world, player: swarm.circle_pointer(world),
    ),
}
