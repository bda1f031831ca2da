"""Feeding actions to several worlds, one of which may be standing still under a pause screen."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from mien.chart.events import Change
from mien.scene import Input, feed
from mien.world import World


@dataclass
class _Fed:
    """A world as it was at the last feed."""

    tick: int | None = None
    #: What it was fed, and what was held at the last tick that it ran.
    held: frozenset[str] = frozenset()
    seen: frozenset[str] = frozenset()
    #: Actions that it is not to see until they are let go.
    spent: set[str] = field(default_factory=set)


class Feeder:
    def __init__(self) -> None:
        self._fed = WeakKeyDictionary[World, _Fed]()
        self._pressed: set[str] = set()
        self._changes = deque[Change](maxlen=1000)
        self._stops: list[Callable[[], None]] = []

    def feed(self, worlds: Sequence[World], down: Mapping[str, float], pressed: set[str]) -> None:
        while self._stops:
            self._stops.pop()()
        has_screen_changed = any(map(_may_be_by_input, self._changes))
        self._changes.clear()
        is_any_still = False
        for world in worlds:
            fed = self._fed.setdefault(world, _Fed())
            is_still = fed.tick in (None, world.tick)
            is_any_still |= is_still
            if not is_still:
                fed.seen = fed.held
            elif has_screen_changed and world.has(world.resources, Input):  # not meant for it
                fed.spent |= self._pressed
                for action in self._pressed:
                    world.resource(Input).take(action)
            fed.spent = (fed.spent & down.keys()) - pressed
            feed({a: it for a, it in down.items() if a not in fed.spent}, world, pressed=pressed)
            keys = world.resource(Input)
            fed.tick, fed.held = world.tick, keys.held
            if is_still:  # what was let go meanwhile is still news to it
                keys.released = (keys.released - fed.spent) | (fed.seen - fed.held)
        self._pressed = pressed
        if pressed and is_any_still and len(worlds) > 1:  # only then, since it slows transitions
            self._stops = [world.observe(self._changes.append) for world in worlds]


def _may_be_by_input(change: Change) -> bool:
    return not change.cause.startswith(("after", "spawn", "despawn"))
