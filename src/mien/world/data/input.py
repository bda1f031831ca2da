"""The player's input as plain data, which a save and a replay can hold."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, NamedTuple, Self

from mien.codec import CODECS, Codec
from mien.errors import MienError, brief
from mien.maths import Point
from mien.world.data.choices import Choice

#: An action is held from this strength up.
HALF_WAY = 0.5
_HOW_TO_WRITE_POINTS = (
    'Write clicks=[("action", (x, y))], drags=[("action", (x, y), (x, y))] and '
    "pointer=(x, y), with finite numbers."
)


class _Asked(set[object]):
    """It has an order of its own, so netplay's search for sets of text passes over it."""

    def __iter__(self) -> Iterator[object]:
        return iter(sorted(super().__iter__(), key=str))


class Actions(frozenset[str]):
    """A set of actions' names, such as `Input.held`. A loop gets them in alphabetical order.

    That keeps every run the same. `&`, `|`, `-` and `^` give such a set too.
    """

    __slots__ = ("asked",)
    #: The names that the game has looked for in vain. A view warns of any that nothing binds.
    asked: set[object]

    def __new__(cls, names: Iterable[str] = (), asked: set[object] | None = None) -> Self:
        actions = frozenset.__new__(cls, names)
        actions.asked = _Asked() if asked is None else asked
        return actions

    def __contains__(self, action: object) -> bool:
        return super().__contains__(action) or _missing(action, self)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(super().__iter__(), key=str))

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}"

    def __and__(self, other: AbstractSet[Any]) -> "Actions":
        return Actions(self.intersection(other))

    def __or__(self, other: AbstractSet[Any]) -> "Actions":
        return Actions(self.union(other))

    def __sub__(self, other: AbstractSet[Any]) -> "Actions":
        return Actions(self.difference(other))

    def __xor__(self, other: AbstractSet[Any]) -> "Actions":
        return Actions(self.symmetric_difference(other))


CODECS[Actions] = Codec(list, Actions)


def _missing(action: object, actions: frozenset[str]) -> bool:
    if isinstance(actions, Actions) and len(actions.asked) < 100:
        actions.asked.add(action)
    return False


class Click(NamedTuple):
    """A press of a mouse button, and where it went down."""

    action: str
    point: Point


class Drag(NamedTuple):
    """A drag of the mouse, from where its button went down to where it ended."""

    action: str
    start: Point
    end: Point


@dataclass
class Input:
    """One player's named actions in this tick. A view, a bot or a test feeds it.

    It is a resource, or else it is on an entity, which then reads it in place of the resource.

    >>> keys = Input()
    >>> keys.feed({"left", "jump"})
    >>> keys.feed({"left"})
    >>> "left" in keys.held, "jump" in keys.released, keys.axis("left", "right")
    (True, True, -1)
    """

    #: The actions that are down now.
    held: frozenset[str] = frozenset()
    #: The actions that went down since the tick before.
    pressed: frozenset[str] = frozenset()
    #: The actions that went up since the tick before.
    released: frozenset[str] = frozenset()
    #: Where the mouse is in the world. In a view's `screens`, it is where it is in the window.
    pointer: tuple[float, float] = (0.0, 0.0)
    #: For how many ticks `buffered` and `take` remember a press.
    patience: int = 8
    #: By action: for how many more ticks its press is remembered.
    waiting: dict[str, int] = field(default_factory=dict)
    #: By action: how far it is pushed, if a stick or a trigger has it only part of the way down.
    strengths: dict[str, float] = field(default_factory=dict)
    #: Which player's it is, counting from 1. With None, no player feeds it, so a system can.
    player: int | None = 1
    #: Each press of a mouse button since the last tick, in order.
    clicks: tuple[Click, ...] = ()
    #: Each drag that has ended since the last tick.
    drags: tuple[Drag, ...] = ()
    #: The drags that are under way, which end at the pointer.
    dragging: tuple[Drag, ...] = ()
    #: In the resource: every player's presses of menus' rows that have yet to be judged.
    choices: tuple[Choice, ...] = field(default=(), repr=False)
    #: In the resource: whether the last step pressed an action for one of them.
    has_tapped: bool = field(default=False, repr=False)
    #: That action, in each Input that got it, until the next feed or step.
    tapped: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self._set_actions(*map(action_names, (self.held, self.pressed, self.released)))
        self.__post_load__()

    def __post_load__(self) -> None:
        if self.player is not None:
            check_player(self.player)
        self._set_actions(self.held, self.pressed, self.released)  # an old save has frozensets

    def _set_actions(self, held: Iterable[str], pressed: Iterable[str], up: Iterable[str]) -> None:
        asked = self.held.asked if isinstance(self.held, Actions) else _Asked()
        self.held, self.pressed = Actions(held, asked), Actions(pressed, asked)
        self.released = Actions(up, asked)

    def feed(
        self,
        held: Collection[str],
        pressed: Collection[str] | None = None,
        *,
        clicks: Iterable[tuple[str, Point]] = (),
        drags: Iterable[tuple[str, Point, Point]] = (),
        pointer: Point | None = None,
    ) -> None:
        """Call once before each tick. Unless given, `pressed` is whatever is newly held.

        `held` may give each action a strength from 0 to 1: `{"left": 0.3}`. A click presses its
        action. When that is no longer held, it makes a drag to the pointer, unless `drags` has one.
        """
        if (clicks, drags, self.dragging) != ((), (), ()):
            return self._feed_with_mouse(held, pressed, clicks, drags, pointer)
        try:
            pointer = self.pointer if pointer is None else _point(pointer)
        except (TypeError, ValueError, OverflowError):
            raise MienError(_HOW_TO_WRITE_POINTS) from None
        self._feed_actions(held, pressed)
        self.pointer, self.clicks, self.drags, self.dragging = pointer, (), (), ()

    def _feed_with_mouse(
        self,
        held: Collection[str],
        pressed: Collection[str] | None,
        clicks: Iterable[tuple[str, Point]],
        drags: Iterable[tuple[str, Point, Point]],
        pointer: Point | None,
    ) -> None:
        try:
            downs = tuple(Click(action, _point(at)) for action, at in clicks)
            ups = tuple(Drag(action, _point(a), _point(b)) for action, a, b in drags)
            points = [*(it.point for it in downs), *(it.end for it in ups)]
            stays = {} if pointer else dict(downs)  # with no pointer, a click has not moved
            pointer = _point(pointer) if pointer is not None else (self.pointer, *points)[-1]
        except (TypeError, ValueError, OverflowError):
            raise MienError(_HOW_TO_WRITE_POINTS) from None
        now = self._feed_actions(held, pressed, [click.action for click in downs])
        starts = [*((it.action, it.start) for it in self.dragging), *downs]
        begun, ended = [action for action, _ in starts], [it.action for it in ups]
        under_way = [
            Drag(action, start, stays.get(action, pointer))
            for action, start in dict(starts).items()
            if begun.count(action) > ended.count(action)
        ]
        self.pointer, self.clicks = pointer, downs
        self.drags = (*ups, *(it for it in under_way if it.action not in now))
        self.dragging = tuple(it for it in under_way if it.action in now)

    def _feed_actions(
        self, held: Collection[str], pressed: Collection[str] | None, clicked: Iterable[str] = ()
    ) -> set[str]:
        """Returns those that are now held."""
        strengths = strengths_of(held)
        names = None if pressed is None else action_names(pressed)
        self.strengths = {name: float(it) for name, it in strengths.items() if it < 1}
        now = {name for name, strength in strengths.items() if strength >= HALF_WAY}
        down = now.difference(self.held) if names is None else set(names)
        down.update(clicked)
        self._set_actions(now, down, down.union(self.held) - now)
        self.tapped = None
        self.waiting = {action: left - 1 for action, left in self.waiting.items() if left > 1}
        if down:
            self.waiting.update(dict.fromkeys(sorted(down), self.patience))
        return now

    def tap(self, action: str) -> None:
        """Press an action for one step, on top of those that were last fed."""
        if action not in self.held:
            self.tapped = action
        self._set_actions(self.held | {action}, self.pressed | {action}, self.released)
        self.waiting[action] = self.patience

    def let_go(self) -> None:
        """End a `tap`. A feed does too, but a test may step without one."""
        if self.tapped:
            up, self.tapped = {self.tapped}, None
            self._set_actions(self.held - up, self.pressed - up, self.released)

    def buffered(self, action: str) -> bool:
        """Whether the action was pressed in the last `patience` ticks, and not used by `take`."""
        return action in self.waiting or _missing(action, self.held)

    def take(self, action: str) -> bool:
        """Whether the action was pressed in the last `patience` ticks. A press counts only once."""
        return self.waiting.pop(action, None) is not None or _missing(action, self.held)

    def strength(self, action: str) -> float:
        """From 0 to 1: how far a stick or a trigger is pushed. A key gives 0 or 1."""
        return self.strengths.get(action) or int(action in self.held)

    def axis(self, negative: str, positive: str) -> float:
        """From -1 to 1, for two opposite actions. Keys give -1, 0 or 1."""
        return self.strength(positive) - self.strength(negative)

    def __str__(self) -> str:
        parts = {"held": self.held, "pressed": self.pressed, "buffered": self.waiting}
        said = (
            f"{name}: {' '.join(sorted(actions))}" for name, actions in parts.items() if actions
        )
        x, y = self.pointer
        who = (
            "" if self.player == 1 else f"player {self.player}; " if self.player else "no player; "
        )
        where = f"; at {x:.0f}, {y:.0f}" if x or y else ""
        return f"Input({who}{'; '.join(said) or 'no action'}{where})"


def action_names(given: Iterable[str]) -> list[str]:
    """From one name, or several."""
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if not isinstance(name, str):
            raise MienError(f'An action is a name such as "jump", unlike in {brief(given, 80)}.')
    return names


def strengths_of(held: Collection[str]) -> dict[str, float]:
    """Of the actions that are down, by name. `held` is one name, several, or their strengths."""
    names = action_names(held)
    if not isinstance(held, Mapping):
        return dict.fromkeys(sorted(names), 1)
    for strength in held.values():
        if not (isinstance(strength, (int, float)) and 0 <= strength <= 1):
            raise MienError(f"An action's strength is from 0 to 1, unlike in {brief(held, 80)}.")
    return {name: it for name, it in sorted(held.items()) if it}


def _point(given: Point) -> Point:
    x, y = given
    if not (isfinite(x) and isfinite(y)):
        raise ValueError
    return float(x), float(y)


def check_player(player: object) -> None:
    if type(player) is not int or player < 1:
        raise MienError(f"A player is a whole number from 1 up, not {brief(player)}.")


def pressed(action: str) -> Callable[[Input], bool]:
    """A condition that is true at the tick when an action is pressed.

    >>> off, on = State("off"), State("on")
    >>> lamp = Machine("lamp", states=[off, on], transitions=[off.to(on).when(pressed("use"))])
    >>> world = World(resources=[lamp, Input()])
    >>> feed({"use"}, world)
    >>> world.step()
    >>> world.states(world.resources)
    ['on']
    """

    def condition(keys: Input) -> bool:
        return action in keys.pressed

    condition.__name__ = f"pressed({action})"
    return condition


def held(action: str) -> Callable[[Input], bool]:
    """A condition that is true for as long as an action is down."""

    def condition(keys: Input) -> bool:
        return action in keys.held

    condition.__name__ = f"held({action})"
    return condition
