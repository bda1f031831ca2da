"""The way from the press of a menu's row to its world."""

from collections.abc import Callable
from typing import NamedTuple

from mien.arcade.clock import Clock
from mien.arcade.input.controls import Controls
from mien.entity import Entity
from mien.world import Choice, Input, World, feed_choice, internals

#: Presses beyond this many, between two ticks, are dropped.
MOST_QUEUED = 8


class _Press(NamedTuple):
    world: World
    choice: Choice
    #: None for an event.
    action: str | None


def player_at(world: World, entity: Entity) -> int | None:
    """Whom this computer presses an entity's menu for. None if it is another computer's."""
    inner = internals(world)
    own = inner.own_player(entity)
    if inner.match:
        return inner.match.player if own in (None, inner.match.player) else None
    return own or 1


class PressQueue:
    """Hands over one for each tick, so that each is judged after the last has had its effect.

    `controls_of` gives the Controls that a player's buttons press.
    """

    def __init__(self, controls_of: Callable[[int], Controls], clock: Clock) -> None:
        self._controls_of, self._clock = controls_of, clock
        self._queue: list[_Press] = []
        #: The one that was handed over last, and its world's steps at that moment.
        self._last: tuple[_Press, int] | None = None
        #: How many have been handed over, and whether any button has ever pressed an action.
        self.count, self.has_actions = 0, False
        #: The actions that ready-made menus of the screens have pressed since the last tick.
        self.for_screens: set[str] = set()

    def add(self, world: World, choice: Choice, action: object) -> None:
        """`action` is what the row would give."""
        if self._clock.paused or len(self._queue) >= MOST_QUEUED:
            return
        name = action if isinstance(action, str) else None
        self._queue.append(_Press(world, choice, name))
        if name:
            self._controls_of(choice.player)  # which must exist before the feed begins
            self.has_actions = True

    def tap(self, player: int, action: str, is_for_screens: bool) -> None:
        """For a ready-made menu, which has no need to be judged."""
        self._controls_of(player).tap(action)
        self.has_actions = True
        if is_for_screens:
            self.for_screens.add(action)

    def hand_over(self) -> str | None:
        """Call just before each feed. In a match, it returns any action for the screens to hear."""
        self.take_back_unheard()
        if not self._queue:
            return None
        world, choice, action = press = self._queue.pop(0)
        self.count += 1
        inner = internals(world)
        if action and inner.judge(choice) != action:
            return None
        if inner.match:
            feed_choice(world, choice)
            return action
        if action:  # as a key does, so that the level and the screens hear it in the same tick
            self._controls_of(choice.player).tap(action)
        else:
            feed_choice(world, choice)
        self._last = press, world.steps
        return None

    def take_back_unheard(self) -> None:
        """If the last press's world was not stepped, the press must not count once it is."""
        last, self._last = self._last, None
        if last is None:
            return
        (world, choice, action), steps = last
        if world.steps != steps:
            return
        self._queue = [it for it in self._queue if it.world is not world]
        for _, keys in world.query(Input):
            keys.choices = tuple(it for it in keys.choices if it is not choice)
            if action:
                keys.take(action)

    def forget(self) -> None:
        self._queue.clear()
        self.for_screens.clear()
