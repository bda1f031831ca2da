"""A machine that does one thing after another, such as a cutscene."""

from collections.abc import Callable
from types import UnionType
from typing import NamedTuple

from mien.chart.declaration import Declaration, declare
from mien.chart.machine import Machine
from mien.chart.state import Function, State, Transition, check_seconds
from mien.errors import MienError

Until = Callable[..., object] | type | UnionType


class Step(NamedTuple):
    """What `step` returns."""

    declarations: list[Declaration]
    until: Until | None
    seconds: float | Function | None
    name: str | None
    on_enter: Function | None
    on_exit: Function | None


class NumberedStep(State):
    """A step with no name of its own, so that "step 2" may be another one in the next release."""


def step(
    *components: object,
    until: Until | None = None,
    seconds: float | Function | None = None,
    name: str | None = None,
    on_enter: Function | None = None,
    on_exit: Function | None = None,
) -> Step:
    """One part of a `sequence`: a state with these components, and what ends it.

    `until` is a condition or an event class. With `seconds` too, whichever comes first ends it,
    and with neither it ends at once. Its `name` is "step 1" and so on by default.
    """
    if not (until is None or callable(until) or isinstance(until, UnionType)):
        raise MienError(f"step(until=...) takes a condition or an event class, not {until!r:.60}.")
    if seconds is not None and not callable(seconds):
        check_seconds(seconds, "step(seconds=...)")
    if components and (until, seconds, on_enter, on_exit) == (None,) * 4:
        raise MienError(
            "This step would end before any system saw its components. Give it until= or seconds=."
        )
    declarations = [declare(part, "step()") for part in components]
    return Step(declarations, until, seconds, name, on_enter, on_exit)


def sequence(name: str, *steps: Step) -> Machine:
    """A machine that does the steps in order, and then detaches itself."""
    if not isinstance(name, str) or not steps or not all(type(each) is Step for each in steps):
        raise MienError(
            'sequence() takes a name and then steps: sequence("intro", step(...), step(...)).'
        )
    states = [_state_for(each, number) for number, each in enumerate(steps, 1)]
    states.append(State("done", final=True))
    transitions = [
        onward
        for each, state, following in zip(steps, states, states[1:])
        for onward in _transitions_out(each, state.to(following))
    ]
    return Machine(name, states=states, transitions=transitions)


def _state_for(step: Step, number: int) -> State:
    cls = State if step.name else NumberedStep
    name = step.name or f"step {number}"
    return cls(name, *step.declarations, on_enter=step.on_enter, on_exit=step.on_exit)


def _transitions_out(step: Step, onward: Transition) -> list[Transition]:
    transitions = []
    if isinstance(step.until, type | UnionType):
        transitions.append(onward.on(step.until))
    elif step.until is not None:
        transitions.append(onward.when(step.until))
    if step.seconds is not None:
        transitions.append(onward.after(step.seconds))
    return transitions or [onward]
