"""Changes over time. These do change the world, so they need `scene.systems`."""

import dataclasses
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from typing import Any, get_args

import pytweening

from mien.chart.state import to_ticks
from mien.codec.hints import hints_of
from mien.entity import Entity
from mien.errors import MienError, suggest
from mien.scene.checks import check_field, check_numbers, no_field
from mien.scene.owners import holder_of
from mien.scene.picture import Tint
from mien.store import Query
from mien.world import Derived, World, required_by

#: "out_quad" is pytweening's easeOutQuad.
EASINGS: dict[str, Callable[[float], float]] = {"linear": pytweening.linear} | {
    re.sub("(?=[A-Z])", "_", name[4:]).lower().strip("_"): function
    for name, function in vars(pytweening).items()
    if name.startswith("ease") and not name.endswith("Poly")
}


@dataclass(slots=True)
class Tween:
    """Eases one field of a component `to` a value, or `by` an amount.

    The component is the entity's own, or else an owner's. The field is a number or a tuple of them.
    """

    kind: type
    field: str
    to: Any = None
    seconds: float = 0.5
    #: "linear", or "in", "out" or "in_out" and then "_sine", "_quad", "_cubic", "_quart", "_quint",
    #: "_expo", "_circ", "_back", "_elastic" or "_bounce".
    ease: str = "linear"
    _: KW_ONLY
    by: Any = None
    #: With None, it starts from what the field holds.
    start: Any = None
    #: It goes there and back for as long as it is live.
    loop: bool = False
    #: Another one, to run at the same time.
    also: "Tween | None" = None
    #: How long it has run, what it began from, and whether it has ended.
    ticks: int = dataclasses.field(default=0, repr=False)
    origin: Any = dataclasses.field(default=None, repr=False)
    ended: bool = dataclasses.field(default=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.kind, type):
            raise MienError(f"A Tween takes a component's class first, not {self.kind!r:.60}.")
        check_field(self, self.kind, self.field)
        check_numbers(self, "seconds", least=0)
        _easing(self)
        if (self.to is None) == (self.by is None):
            raise MienError(f"The Tween of {self.field!r} needs either to= or by=.")
        if not isinstance(self.also, Tween | None):
            raise MienError(f"Tween.also is another Tween, not {self.also!r:.60}.")


@dataclass(slots=True)
class Lifetime:
    """Despawns its entity after this many seconds."""

    seconds: float
    ticks: int = field(default=0, repr=False)

    def __post_init__(self) -> None:
        check_numbers(self, "seconds", least=0)


def tween_done(tween: Tween) -> bool:
    """The Tween has ended, and so has any that it runs `also`."""
    return all(each.ended for each in _chain(tween))


class _Restarts(Derived):
    """A state's Tween that had ended plays again when the state is next entered."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._is_watching = False
        world.watch(Tween, self._restart)
        self._is_watching = True

    def _restart(self, entity: Entity, tween: Tween) -> None:
        if self._is_watching and not self.world.restoring and tween_done(tween):
            for each in _chain(tween):
                each.ticks, each.origin, each.ended = 0, None, False


@required_by(Tween, name="scene.systems")
def run_tweens(tweens: Query[Tween], world: World, _: _Restarts) -> None:
    #: Frozen components, which are replaced once all their fields are known.
    changed: dict[tuple[Entity, type], Any] = {}
    for entity, first in tweens:
        for tween in _chain(first):
            if tween.ended or (holder := holder_of(world, entity, tween, tween.kind)) is None:
                continue
            key = holder, tween.kind
            component = changed[key] if key in changed else world.get(*key)
            value = _advance(tween, entity, component, world.dt)
            try:
                setattr(component, tween.field, value)
            except AttributeError:
                changed[key] = _with(component, tween.field, value)
    for (holder, _kind), component in changed.items():
        world.add(holder, component)


@required_by(Lifetime, name="scene.systems")
def expire(mortals: Query[Lifetime], world: World) -> None:
    for entity, lifetime in mortals:
        lifetime.ticks += 1
        if lifetime.ticks >= to_ticks(lifetime.seconds, 1 / world.dt):
            world.despawn(entity)


def _chain(tween: Tween | None) -> list[Tween]:
    chain: list[Tween] = []
    while tween is not None and not any(each is tween for each in chain):
        chain.append(tween)
        tween = tween.also
    return chain


def _advance(tween: Tween, entity: Entity, component: object, dt: float) -> Any:
    if not hasattr(component, tween.field):
        raise no_field(tween, tween.kind, tween.field, getattr(component, "__dict__", ()))
    if tween.origin is None:
        tween.origin = getattr(component, tween.field) if tween.start is None else tween.start
    tween.ticks += 1
    part = tween.ticks / max(to_ticks(tween.seconds, 1 / dt), 1)
    part, tween.ended = (1 - abs(part % 2 - 1), False) if tween.loop else (min(part, 1), part >= 1)
    eased = _easing(tween)(part) if 0 < part < 1 else part
    origin, given = tween.origin, tween.to if tween.by is None else tween.by

    def between(first: float, other: float) -> float:
        last = other if tween.by is None else first + other
        value = last if eased == 1 else first + (last - first) * eased
        if not abs(value) < 1e300:
            raise ValueError
        value = round(value) if _is_whole(tween.kind, tween.field) else value
        return min(max(value, 0), 255) if tween.kind is Tint else value  # some easings overshoot

    try:
        if not isinstance(origin, tuple):
            return between(origin, given)
        cls: Any = type(origin)  # such as a Color or a Vec2
        parts = [between(*pair) for pair in zip(origin, given, strict=True)]
        return tuple(parts) if type(origin) is tuple else cls(*parts)
    except (TypeError, ValueError):
        raise MienError(
            f"Entity {entity}'s Tween cannot take {tween.kind.__name__}.{tween.field} from "
            f"{origin!r:.40} by way of {given!r:.40}. Each is a number, or a tuple of as many."
        ) from None


def _easing(tween: Tween) -> Callable[[float], float]:
    if not isinstance(tween.ease, str) or tween.ease not in EASINGS:
        hint = suggest(str(tween.ease), EASINGS)
        raise MienError(f"There is no easing called {tween.ease!r:.40}.{hint}")
    return EASINGS[tween.ease]


@cache
def _is_whole(kind: type, name: str) -> bool:
    """Whether its annotation has int in it, and not float."""
    hints = [hints_of(kind).get(name)]
    for hint in hints:
        hints += get_args(hint)
    return int in hints and float not in hints


def _with(component: Any, name: str, value: object) -> Any:
    if isinstance(component, tuple) and name in getattr(component, "_fields", ()):
        return component._replace(**{name: value})  # type: ignore[attr-defined]
    try:
        return replace(component, **{name: value})
    except (TypeError, ValueError):
        raise MienError(f"A Tween cannot set {type(component).__name__}.{name}.") from None
