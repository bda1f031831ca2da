"""Feeding actions to several worlds, one of which may be paused under a menu."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from mien.chart.events import Change
from mien.scene import Input, feed
from mien.world import World


@dataclass
class _LastFeed:
    """A world as it was at the last feed."""

    tick: int | None = None
    #: The actions held at that feed, and those held at the last tick that the world ran.
    held: frozenset[str] = frozenset()
    seen: frozenset[str] = frozenset()
    #: Actions that a menu has used. The world does not see them until they are released.
    consumed: set[str] = field(default_factory=set)


class Feeder:
    def __init__(self) -> None:
        self._fed = WeakKeyDictionary[World, _LastFeed]()
        self._pressed: set[str] = set()
        self._changes = deque[Change](maxlen=1000)
        self._stops: list[Callable[[], None]] = []

    def feed(self, worlds: Sequence[World], down: Mapping[str, float], pressed: set[str]) -> None:
        while self._stops:
            self._stops.pop()()
        has_screen_changed = any(map(_may_be_caused_by_input, self._changes))
        self._changes.clear()
        is_any_paused = False
        for world in worlds:
            fed = self._fed.setdefault(world, _LastFeed())
            is_paused = fed.tick in (None, world.tick)
            is_any_paused |= is_paused
            if not is_paused:
                fed.seen = fed.held
            elif has_screen_changed and world.has(world.resources, Input):
                # The press that chose "Resume" was for the menu, so the hero must not jump.
                fed.consumed |= self._pressed
                for action in self._pressed:
                    world.resource(Input).take(action)
            fed.consumed = (fed.consumed & down.keys()) - pressed
            feed({a: it for a, it in down.items() if a not in fed.consumed}, world, pressed=pressed)
            keys = world.resource(Input)
            fed.tick, fed.held = world.tick, keys.held
            if is_paused:  # a key released during the pause is reported when it ends
                keys.released = (keys.released - fed.consumed) | (fed.seen - fed.held)
        self._pressed = pressed
        if pressed and is_any_paused and len(worlds) > 1:  # observing slows every transition
            self._stops = [world.observe(self._changes.append) for world in worlds]


def _may_be_caused_by_input(change: Change) -> bool:
    return not change.cause.startswith(("after", "spawn", "despawn"))
