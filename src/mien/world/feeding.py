"""Feeding a world every player's input for a tick, as a session and its replay do."""

from collections.abc import Iterable

from mien.world.input import inputs_of
from mien.world.match import PlayerInput
from mien.world.world import World


def feed_all(inputs: Iterable[PlayerInput], world: World) -> None:
    for player, it in enumerate(inputs, 1):
        for keys in inputs_of(world, player):
            pressed = it.pressed or None
            keys.feed(it.held, pressed, clicks=it.clicks, drags=it.drags, pointer=it.pointer)
