"""States and the transitions between them, as users write them. All are immutable."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from types import UnionType
from typing import Any

from mien.chart.declaration import Declaration, declare
from mien.errors import MienError, brief, name_of

MAX_NESTING = 100
MAX_SECONDS = 1e9

Function = Callable[..., Any]


class Immutable:
    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A {type(self).__name__} cannot be changed. Build a new one.")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __reduce__(self) -> Any:  # which also keeps it out of components: a copy would be no use
        raise TypeError(f"A {type(self).__name__} cannot be copied. Hold its name.")

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)


class State(Immutable):
    """A named set of components, which an entity holds while it is in the state.

    With `children`, one of them is active at a time, starting at `initial` (any descendant) or
    the first; with `parallel=True`, all are. Hooks get their parameters by annotation.

    Entering a `final` state finishes its parent, or at the top level, detaches the machine. With
    `remember=True`, `World.change_state` can go back to its `history()` or `resume()`.

    >>> calm, angry = State("calm"), State("angry", Tint(255, 0, 0))
    >>> mood = Machine("mood", states=[calm, angry])
    >>> world = World(machines=[mood])
    >>> bull = world.spawn(mood)
    >>> world.has(bull, Tint)
    False
    >>> world.change_state(bull, angry)
    >>> world.has(bull, Tint)
    True
    """

    name: str
    declarations: tuple[Declaration, ...]
    children: tuple[State, ...]
    parallel: bool
    initial: State | None
    on_enter: Function | None
    on_exit: Function | None
    final: bool
    remember: bool
    height: int

    def __init__(
        self,
        name: str,
        *components: object,
        children: Iterable[State] = (),
        parallel: bool = False,
        initial: State | None = None,
        on_enter: Function | None = None,
        on_exit: Function | None = None,
        final: bool = False,
        remember: bool = False,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise MienError(f'A State needs a name first, as in State("idle", ...), not {name!r}.')
        place = f"State {name!r}"
        if any(isinstance(part, State) for part in components):
            raise MienError(f"{place} has a State among its components. Use children=[...].")
        inner = states_in(children, f"The children of {name!r}")
        if final and inner:
            raise MienError(
                f"{place} is final, so it cannot have children. Make one of them final."
            )
        height = 1 + max((state.height for state in inner), default=0)
        if height > MAX_NESTING:
            raise MienError(f"{place} nests states over {MAX_NESTING} deep, which is the limit.")
        self._set(
            name=name,
            declarations=tuple(declare(part, place) for part in components),
            children=inner,
            parallel=parallel,
            initial=initial,
            on_enter=on_enter,
            on_exit=on_exit,
            final=final,
            remember=remember,
            height=height,
        )

    def __repr__(self) -> str:
        return f"State({self.name!r})"

    def to(self, *targets: State | Return) -> Transition:
        """A transition from this state. To enter several children of a parallel state, list them.

        >>> shut, ajar = State("shut"), State("ajar")
        >>> shut.to(ajar).on(Entered).route
        'shut -> ajar'
        """
        return Transition(self, _targets(self.name, targets))

    def on(self, event: type | UnionType) -> Transition:
        """A reaction: the event runs its `do` functions, and the entity stays in this state."""
        return Transition(self, ()).on(event)

    def history(self, deep: bool = False, default: State | Return | None = None) -> Return:
        """A target for a transition: this state, in the child that it was last in.

        With `deep`, that child's own children are as they last were too, and so on down. `default`
        is where to go if the state has never been active.
        """
        if default is not None:
            _targets(self.name, (default,))
        return Return(self, deep, default)

    def resume(self) -> Return:
        """A target for a transition: this state, going on from where it was interrupted.

        Its timers and its `fresh` components are as they were when it was left.
        """
        return Return(self, deep=True, resumes=True)


@dataclass(frozen=True, slots=True)
class Return:
    """A target that goes back to a state as it was left."""

    state: State
    deep: bool
    default: State | Return | None = None
    resumes: bool = False

    @property
    def name(self) -> str:
        if self.resumes:
            return f"{self.state.name}.resume()"
        how = "history(deep)" if self.deep else "history()"
        return f"{self.state.name}.{how}"


class _Any:
    """The source of a transition that can leave any state: `ANY.to(dead).when(is_spent)`."""

    def to(self, target: State | Return) -> Transition:
        """A transition from every state of the machine."""
        return Transition(None, _targets("ANY", (target,)))

    def __repr__(self) -> str:
        return "ANY"


ANY = _Any()


@dataclass(frozen=True, eq=False, slots=True, repr=False)
class Transition:
    """A way out of a state, made by `State.to`. Each method returns a new transition."""

    source: State | None
    targets: tuple[State | Return, ...]
    event: type | UnionType | None = None
    conditions: tuple[Function, ...] = ()
    delay: float | Function | None = None
    hold: float | None = None
    period: float | None = None
    actions: tuple[Function, ...] = ()
    reenters: bool = False
    buffers: bool = False

    def on(self, event: type | UnionType) -> Transition:
        """Fire when the entity is sent an instance of `event`.

        >>> class Knock: ...
        >>> shut, ajar = State("shut"), State("ajar")
        >>> door = Machine("door", states=[shut, ajar], transitions=[shut.to(ajar).on(Knock)])
        >>> world = World(machines=[door])
        >>> entity = world.spawn(door)
        >>> world.send(entity, Knock())
        >>> world.states(entity)
        ['ajar']
        """
        if not isinstance(event, type | UnionType):
            raise MienError(
                f"{self}: .on() needs a class, such as {type(event).__name__}, not {event!r}. "
                "To tell its instances apart, add .when()."
            )
        return self._once("on", event=event)

    def when(self, condition: Callable[..., object], *more: Callable[..., object]) -> Transition:
        """Fire when `condition` is true; with `.on`, only if it is. Several must all be true.

        >>> def is_low(at: Position) -> bool:
        ...     return at.y < 0
        >>> dry, wet = State("dry"), State("wet")
        >>> diver = Machine("diver", states=[dry, wet], transitions=[dry.to(wet).when(is_low)])
        >>> world = World(machines=[diver])
        >>> high, low = world.spawn(Position(0, 5), diver), world.spawn(Position(0, -5), diver)
        >>> world.step()
        >>> world.states(high), world.states(low)
        (['dry'], ['wet'])
        """
        return replace(self, conditions=(*self.conditions, condition, *more))

    def after(self, seconds: float | Callable[..., float]) -> Transition:
        """Fire after this long in the state; with `.on` or `.when`, not before then.

        >>> lit, out = State("lit"), State("out")
        >>> match = Machine("match", states=[lit, out], transitions=[lit.to(out).after(0.5)])
        >>> world = World(machines=[match])
        >>> entity = world.spawn(match)
        >>> world.step(30)
        >>> world.states(entity)
        ['out']
        """
        delay = seconds if callable(seconds) else check_seconds(seconds, f"{self}: .after()")
        return self._once("after", delay=delay)

    def held(self, seconds: float) -> Transition:
        """Fire only once the condition has been true for this long, unbroken."""
        return self._once("held", hold=check_seconds(seconds, f"{self}: .held()"))

    def every(self, seconds: float) -> Transition:
        """Test the condition only this often, to save time. Entities take turns at being tested."""
        return self._once("every", period=check_seconds(seconds, f"{self}: .every()"))

    def do(self, action: Function, *more: Function) -> Transition:
        """Add a `do` function, which is called when the transition fires. Several run in order.

        It runs once the entity has the new state's components, and before the enter hooks.

        >>> def win(world: World) -> None:
        ...     world.spawn(GameOver("You won!"))
        >>> hiding, safe = State("hiding"), State("safe")
        >>> escape = hiding.to(safe).after(1).do(win)
        >>> quest = Machine("quest", states=[hiding, safe], transitions=[escape])
        >>> world = World(resources=[quest])
        >>> world.step(60)
        >>> [over.text for _, over in world.query(GameOver)]
        ['You won!']
        """
        return replace(self, actions=(*self.actions, action, *more))

    def reenter(self) -> Transition:
        """Leave and re-enter the source, even though the target is inside it."""
        return replace(self, reenters=True)

    def buffered(self) -> Transition:
        """With `.on` and `.after`: an event that comes too soon waits until the time is up."""
        return replace(self, buffers=True)

    def _once(self, method: str, **change: Any) -> Transition:
        if any(getattr(self, field) is not None for field in change):
            raise MienError(f"{self} already has .{method}(). Write a second transition instead.")
        return replace(self, **change)

    @property
    def events(self) -> tuple[type, ...]:
        """The classes in `event`."""
        if isinstance(self.event, UnionType):
            return self.event.__args__
        return () if self.event is None else (self.event,)

    @property
    def trigger(self) -> str:
        """What makes it fire, in words: "on Hit when armed"."""
        return " ".join(self._trigger_words()) or "at once"

    def _trigger_words(self) -> Iterator[str]:
        if self.events:
            yield "on " + " or ".join(map(name_of, self.events))
        if self.conditions:
            yield "when " + " and ".join(map(name_of, self.conditions))
        if self.hold is not None:
            yield f"held {self.hold:g}s"
        if self.delay is not None:
            yield (
                f"after {name_of(self.delay)}" if callable(self.delay) else f"after {self.delay:g}s"
            )

    @property
    def route(self) -> str:
        """Such as "patrol -> chase"."""
        source = "ANY" if self.source is None else self.source.name
        return f"{source} -> {', '.join(t.name for t in self.targets)}" if self.targets else source

    def __repr__(self) -> str:
        return " ".join([self.route, *self._trigger_words()])


def check_seconds(seconds: object, place: str) -> float:
    if (
        isinstance(seconds, bool)
        or not isinstance(seconds, int | float)
        or not 0 <= seconds <= MAX_SECONDS
    ):
        raise MienError(
            f"{place} needs a number of seconds from 0 to {MAX_SECONDS:,.0f}, "
            f"not {brief(seconds)}. A time cannot be negative or infinite."
        )
    return seconds


def to_ticks(seconds: float, rate: float) -> int:
    """Rounded up, so that nothing happens early; 0.4 * 60 is 24, whatever floats say."""
    return math.ceil(round(seconds * rate, 6))


def states_in(states: Any, place: str) -> tuple[State, ...]:
    listed = tuple(states) if isinstance(states, Iterable) and not isinstance(states, str) else None
    if listed is None or not all(isinstance(state, State) for state in listed):
        raise MienError(f"{place} must be a list of State objects, not {states!r:.80}.")
    return listed


def _targets(source: str, targets: tuple[Any, ...]) -> tuple[State | Return, ...]:
    if not targets:
        raise MienError(f"{source}.to() needs a target. To stay put, use {source}.on(Event).")
    for target in targets:
        if not isinstance(target, State | Return):
            raise MienError(
                f"A target from {source} must be a State, or its .history() or .resume(), "
                f"not {target!r}."
            )
    return targets


def state_of(target: State | Return) -> State:
    return target.state if isinstance(target, Return) else target
