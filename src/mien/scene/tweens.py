"""Changes over time. These do change the world, so they have systems."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, ClassVar, Self, get_args

from mien.chart.state import to_ticks
from mien.checks import AMOUNT, HUGE, VALUE_ERRORS, check_alone, explain
from mien.codec.field_code import replacer
from mien.codec.hints import hints_of
from mien.entity import Entity
from mien.errors import MienError, brief, suggest
from mien.requirements import required_by
from mien.scene.checks import check_field, no_field
from mien.scene.easings import EASINGS, Easing
from mien.scene.owners import holder_of
from mien.scene.picture import Position, Sound
from mien.scene.timing import entered_at
from mien.store import Query
from mien.world import Effect, Ongoing, Owner, ReplaceEach, Timed, World, internals


@dataclass(slots=True)
class Tween(Effect):
    """Eases one field of a component `to` a value, or `by` an amount.

    The component is the entity's own, or else an owner's. The field is a number or a tuple of them.

    >>> world = World()
    >>> lift = world.spawn(Position(0, 0), Tween(Position, "y", to=100, seconds=1))
    >>> world.step(30)
    >>> world.get(lift, Position).y
    50.0
    """

    __rules__: ClassVar = {"seconds": AMOUNT}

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
    #: How long it has run, the field and the value that it began from, and whether it has ended.
    ticks: int = dataclasses.field(default=0, repr=False)
    origin: Any = dataclasses.field(default=None, repr=False)
    ended: bool = dataclasses.field(default=False, repr=False)
    #: How long its state had lasted when it last ran, which tells it of a new visit.
    visit: int = dataclasses.field(default=-1, repr=False)
    #: The tick when it last ran, and how far each number was moved while it was not running.
    ran: int = dataclasses.field(default=-1, repr=False)
    shift: tuple[float, ...] = dataclasses.field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.kind, type):
            raise MienError(f"A Tween takes a component's class first, not {self.kind!r:.60}.")
        check_field(self, self.kind, self.field)
        if not (type(self.seconds) is float and 0 <= self.seconds < HUGE):  # quick, for labels
            check_alone(self)
        _easing(self)
        if (self.to is None) == (self.by is None):
            raise MienError(f"The Tween of {self.field!r} needs either to= or by=.")
        if self.also is not None and not isinstance(self.also, Tween):
            raise MienError(f"Tween.also is another Tween, not {self.also!r:.60}.")

    def begun(self, tick: int) -> Self:
        also = self.also and self.also.begun(tick)
        restart = replacer(type(self), "also", "ticks", "origin", "ended", "visit", "shift")
        begun: Self = restart(self, also, 0, None, False, -1, ())
        return begun


@dataclass(slots=True)
class Lifetime(Effect):
    """Despawns its entity after this many seconds.

    >>> world = World()
    >>> spark = world.spawn(Position(0, 0), Lifetime(0.5))
    >>> world.step(30)
    >>> world.exists(spark)
    False
    """

    __rules__: ClassVar = {"seconds": AMOUNT}

    seconds: float
    ticks: int = field(default=0, repr=False)

    def __post_init__(self) -> None:
        if not (type(self.seconds) is float and 0 <= self.seconds < HUGE):  # quick, for bullets
            check_alone(self)

    def begun(self, tick: int) -> Self:
        begun: Self = replacer(type(self), "ticks")(self, 0)
        return begun


def tween_done(tween: Tween) -> bool:
    """A condition: the entity's Tween has ended, and so has any in its `also`."""
    return all(each.ended for each in _chain(tween))


@required_by(Tween)
def run_tweens(tweens: Query[Tween], world: World) -> None:
    #: Frozen components, which are replaced once all their fields are known.
    changed: dict[tuple[Entity, type], Any] = {}
    inner, tick, rate = internals(world), world.tick, 1 / world.dt
    states, children, components = inner.states, inner.states.bindings, inner.components
    for entity, first in tweens:
        if entity in states or entity in children:
            _restart_at_new_visit(world, entity, first)
        held = components(entity)
        for tween in _chain(first):
            if tween.ended:
                continue
            key = entity, (kind := tween.kind)
            if (component := held.get(kind)) is None:
                if (holder := holder_of(world, entity, tween, kind)) is None:
                    continue
                key, component = (holder, kind), world.get(holder, kind)
            component = changed.get(key, component)
            new = _run_usual(tween, component, tick, rate)
            if new is None:
                new = _run(tween, entity, component, world)
            if new is not component:
                changed[key] = new
    _put_back(world, changed)


def _run_usual(tween: Tween, component: Any, tick: int, rate: float) -> Any:
    """As `_run`, for one number that it has had to itself. None if not, with nothing changed."""
    kind: type = tween.kind
    name, origin, seconds = tween.field, tween.origin, tween.seconds
    if tween.shift or type(component) is not tween.kind:
        return None
    if type(seconds) is not float and type(seconds) is not int:
        return None
    try:
        ticks = tween.ticks + 1
        if (step := _usual_step(kind, name, ticks, seconds, rate, tween.ease, tween.loop)) is None:
            return None
        eased, ended, is_whole, replaced = step
        now = getattr(component, name)
        if origin is None:
            origin = name, now if tween.start is None else tween.start
        elif origin[0] != name or tween.ran != tick - 1:
            return None
        first = origin[1]
        if type(first) is not float and type(first) is not int:
            return None
        last = tween.to if tween.by is None else first + tween.by
        value = (last if eased == 1.0 else first + (last - first) * eased) + 0  # as `_between`
        if not abs(value) < HUGE:
            return None
        if is_whole:
            value = round(value)
        if replaced:
            component = replaced(component, value)
        else:
            setattr(component, name, value)
    except (*VALUE_ERRORS, AttributeError, KeyError):  # `_run` deals with it, or says what is wrong
        return None
    tween.origin, tween.ticks = origin, ticks
    tween.ran, tween.ended = tick, ended
    return component


@lru_cache(4096)  # a game's many tweens are mostly alike
def _usual_step(
    kind: Any, name: str, ticks: int, seconds: float, rate: float, ease: str, loop: bool
) -> tuple[float, bool, bool, Callable[[Any, float], Any] | None] | None:
    """How far along a Tween is, whether it has ended, and the rest of `_about_field`."""
    is_usual, is_whole, replaced = _about_field(kind, name)
    if not (is_usual and -HUGE < seconds < HUGE):
        return None
    total = max(to_ticks(seconds, rate), 1)
    part = _part(ticks, total, loop)
    eased = EASINGS[ease](part) if 0 < part < 1 else part
    return eased, not loop and ticks >= total, is_whole, replaced


@lru_cache(1024)
def _about_field(kind: Any, name: str) -> tuple[bool, bool, Callable[[Any, float], Any] | None]:
    """Whether the class is usual, whether the field is whole, and how to replace it if frozen."""
    is_frozen = hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.frozen
    return _is_usual(kind), _is_whole(kind, name), replacer(kind, name) if is_frozen else None


@lru_cache(1024)
def _is_usual(kind: type) -> bool:
    """Whether neither a Tween nor `world.add` has anything special to do for it."""
    return not issubclass(kind, Effect | Owner | Sound | tuple)


def _run(tween: Tween, entity: Entity, component: object, world: World) -> Any:
    """One tick of it. Returns the same component, changed, or another if it is frozen."""
    eased = _advance(tween, entity, component, world)
    try:
        return _with(component, tween.field, _value(tween, entity, eased))
    except MienError:  # some easings overshoot, to where a Tint or a volume cannot go
        return _with(component, tween.field, _value(tween, entity, min(max(eased, 0), 1)))


def _put_back(world: World, changed: dict[tuple[Entity, type], Any]) -> None:
    """As `world.add` for each, but in one command if they are all usual."""
    kinds = set(map(itemgetter(1), changed))
    if kinds and kinds == set(map(type, changed.values())) and all(map(_is_usual, kinds)):
        internals(world).submit(ReplaceEach(world.resources, changed))
        return
    for (holder, _kind), component in changed.items():
        world.add(holder, _ongoing(world, holder, component))


def gliding(world: World) -> set[Entity | None]:
    """The entities whose Position a Tween is still moving."""
    return {
        holder_of(world, entity, tween, Position)
        for entity, first in world.query(Tween)
        for tween in _chain(first)
        if tween.kind is Position and not tween.ended
    }


@required_by(Lifetime)
def expire(mortals: Query[Lifetime], world: World) -> None:
    rate = 1 / world.dt
    longest = HUGE / 2 * rate
    for row in mortals:
        lifetime = row[1]
        lifetime.ticks = ticks = lifetime.ticks + 1
        try:
            left = lifetime.seconds * rate - ticks
            if left > 1.0 and left < longest:  # far from its end
                continue
        except VALUE_ERRORS:
            pass  # the next line says what is wrong
        if ticks >= _length_in_ticks(*row, rate):
            world.despawn(row[0])


def _length_in_ticks(entity: Entity, effect: Tween | Lifetime, rate: float) -> int:
    """A game may set `seconds` at any time, and may take it below 0 to cut the effect short."""
    try:
        if -HUGE < effect.seconds < HUGE:
            return to_ticks(effect.seconds, rate)
    except (TypeError, ValueError):
        pass
    raise explain(entity, effect)


def _ongoing(world: World, entity: Entity, component: object) -> object:
    """What to `add`, so that an effect that is under way does not begin again."""
    if not isinstance(component, Timed):
        return component
    if component.since is None:  # a state's gets a `since` if it is only now beginning
        entered = entered_at(world, entity, type(component))
        if entered is None or entered[0] >= world.tick - 1:
            return component
    return Ongoing(component)


def _restart_at_new_visit(world: World, entity: Entity, tween: Tween) -> None:
    if entered := entered_at(world, entity, Tween):
        last, tween.visit = tween.visit, world.tick - entered[0]
        if tween.visit <= last and tween_done(tween):
            for each in _chain(tween):
                each.ticks, each.origin, each.ended, each.shift = 0, None, False, ()


def _chain(first: Tween) -> list[Tween]:
    """It, and each that it runs `also`. They may form a ring."""
    tween = first.also
    if tween is None:
        return [first]
    if tween.also is None:
        return [first, tween]
    chain = [first]
    while tween is not None and not any(each is tween for each in chain):
        chain.append(tween)
        tween = tween.also
    return chain


def _advance(tween: Tween, entity: Entity, component: object, world: World) -> float:
    """Returns how far along it is, where 1 is the end."""
    if isinstance(component, Sound) and not component.loop:
        raise MienError("A Tween can change only a Sound that loops. Any other would play again.")
    if not hasattr(component, tween.field):
        raise no_field(tween, tween.kind, tween.field, getattr(component, "__dict__", ()))
    total = max(_length_in_ticks(entity, tween, 1 / world.dt), 1)
    now = getattr(component, tween.field)
    if tween.origin is None or tween.origin[0] != tween.field:  # a hot reload may change that
        tween.origin, tween.shift = (tween.field, now if tween.start is None else tween.start), ()
    elif tween.ran != world.tick - 1:  # it goes on from where the field now is
        tween.shift = ()
        left_at = _numbers(_value(tween, entity, _eased(tween, total)))
        with suppress(TypeError, ValueError):  # then it is no number, and is overwritten
            tween.shift = tuple(a - b for a, b in zip(_numbers(now), left_at, strict=True))
    if tween.by is None and tween.shift:  # the shift fades, so that it still ends at `to`
        left = total - tween.ticks % total
        tween.shift = tuple(each * (left - 1) / left for each in tween.shift if left > 1)
    tween.ticks, tween.ran = tween.ticks + 1, world.tick
    tween.ended = not tween.loop and tween.ticks >= total
    return _eased(tween, total)


def _eased(tween: Tween, total: int) -> float:
    part = _part(tween.ticks, total, tween.loop)
    return _easing(tween)(part) if 0 < part < 1 else part


def _part(ticks: int, total: int, loop: bool) -> float:
    part = ticks / total
    return 1 - abs(part % 2 - 1) if loop else min(part, 1)


def _between(first: float, last: float, eased: float, shift: float, is_whole: bool) -> float:
    value = (last if eased == 1 else first + (last - first) * eased) + shift
    if not -HUGE < value < HUGE:
        raise ValueError
    return round(value) if is_whole else value


def _numbers(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _value(tween: Tween, entity: Entity, eased: float) -> Any:
    origin, given = tween.origin[1], tween.to if tween.by is None else tween.by
    shifts = iter(tween.shift)

    def between(first: float, other: float) -> float:
        last = other if tween.by is None else first + other
        return _between(first, last, eased, next(shifts, 0), _is_whole(tween.kind, tween.field))

    try:
        if not isinstance(origin, tuple):
            return between(origin, given)
        cls: Any = type(origin)  # such as a Color or a Vec2
        parts = [between(*pair) for pair in zip(origin, given, strict=True)]
        return tuple(parts) if type(origin) is tuple else cls(*parts)
    except (TypeError, ValueError, OverflowError):
        way = "to" if tween.by is None else "by"
        raise MienError(
            f"Entity {entity}'s Tween cannot take {tween.kind.__name__}.{tween.field} from "
            f"{brief(origin)} at the start, with {way}={brief(given)}. "
            "Each is a finite number, or a tuple of as many."
        ) from None


def _easing(tween: Tween) -> Easing:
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
    """The same component, changed, or another if it is frozen."""
    with suppress(AttributeError):
        setattr(component, name, value)
        return component
    if isinstance(component, tuple) and name in getattr(component, "_fields", ()):
        return component._replace(**{name: value})  # type: ignore[attr-defined]
    try:
        return replace(component, **{name: value})
    except (TypeError, ValueError):
        raise MienError(f"A Tween cannot set {type(component).__name__}.{name}.") from None
