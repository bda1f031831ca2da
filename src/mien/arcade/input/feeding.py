"""Feeding actions to several worlds, one of which may be paused under a menu."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mien.chart.events import Change
from mien.world import Click, Drag, Input, World, inputs_of

#: In place of a player, for an Input that hears them all.
EVERYONE = 0


class Presses(NamedTuple):
    """One player's actions for a tick: the strengths of those that are down, and the new ones."""

    down: Mapping[str, float]
    pressed: set[str]
    #: In the world's coordinates, and in the window's.
    mouse: "Mouse"
    window_mouse: "Mouse"


@dataclass
class Mouse:
    clicks: list[Click] = field(default_factory=list)
    drags: list[Drag] = field(default_factory=list)
    pointer: tuple[float, float] | None = None


@dataclass
class _LastFeed:
    """One player in one world, at the last feed."""

    steps: int | None = None
    #: The actions held at that feed, and those held at the last tick that the world ran.
    held: frozenset[str] = frozenset()
    seen: frozenset[str] = frozenset()
    #: Those pressed at that feed.
    pressed: set[str] = field(default_factory=set)
    #: Actions that a menu has used. The world does not see them until they are released.
    consumed: set[str] = field(default_factory=set)


class Feeder:
    def __init__(self) -> None:
        self._fed = WeakKeyDictionary[World, defaultdict[int, _LastFeed]]()
        self._changes = deque[Change](maxlen=1000)
        self._stops: list[Callable[[], None]] = []

    def feed(
        self, worlds: Sequence[World], players: Mapping[int, Presses], screens: World | None = None
    ) -> list[Input]:
        """The resource of `screens`, which is one of the worlds, hears every player."""
        while self._stops:
            self._stops.pop()()
        has_screen_changed = any(map(_may_be_caused_by_input, self._changes))
        self._changes.clear()
        everyone = _together(players.values())
        is_any_paused = False
        all_fed = []
        for world in worlds:
            groups = {player: inputs_of(world, player) for player in players}
            if world is screens and (shared := world.resource(Input)).player:
                groups = {n: [it for it in own if it is not shared] for n, own in groups.items()}
                groups[EVERYONE] = [shared]
            for player, inputs in groups.items():
                fed = self._fed.setdefault(world, defaultdict(_LastFeed))[player]
                is_paused = fed.steps in (None, world.steps)
                is_any_paused |= is_paused
                now = players.get(player, everyone)
                if world is screens:
                    now = now._replace(mouse=now.window_mouse)
                _feed(inputs, now, fed, is_paused, has_screen_changed)
                fed.steps = world.steps
                all_fed += inputs
        if everyone.pressed and is_any_paused and len(worlds) > 1:  # observing slows transitions
            self._stops = [world.observe(self._changes.append) for world in worlds]
        return all_fed


def _feed(
    inputs: list[Input], now: Presses, fed: _LastFeed, is_paused: bool, has_screen_changed: bool
) -> None:
    if not is_paused:
        fed.seen = fed.held
    elif has_screen_changed:  # the press that chose "Resume" must not also make the hero jump
        fed.consumed |= fed.pressed
        for keys, action in product(inputs, fed.pressed):
            keys.take(action)
    used = fed.consumed - now.pressed  # nor may its release end a drag
    drags = [it for it in now.mouse.drags if it.action not in used]
    fed.consumed, fed.pressed = used & now.down.keys(), now.pressed
    for keys in inputs:
        held = {action: it for action, it in now.down.items() if action not in fed.consumed}
        keys.dragging = tuple(it for it in keys.dragging if it.action not in used)
        keys.feed(
            held, now.pressed, clicks=now.mouse.clicks, drags=drags, pointer=now.mouse.pointer
        )
        fed.held = keys.held
        if is_paused:  # a key released during the pause is reported when it ends
            keys.released = (keys.released - fed.consumed) | (fed.seen - fed.held)


def _together(players: Collection[Presses]) -> Presses:
    weakest_first = sorted((it for each in players for it in each.down.items()), key=itemgetter(1))
    mice = [each.window_mouse for each in players]
    clicks, drags = [it for m in mice for it in m.clicks], [it for m in mice for it in m.drags]
    mouse = Mouse(clicks, drags, mice[0].pointer)
    pressed = {it for each in players for it in each.pressed}
    return Presses(dict(weakest_first), pressed, mouse, mouse)


def _may_be_caused_by_input(change: Change) -> bool:
    return not change.cause.startswith(("after", "spawn", "despawn"))
