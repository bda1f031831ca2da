"""What mien itself hands to a game's hooks and `do` functions."""

from dataclasses import dataclass
from typing import NamedTuple

from mien.chart.state import State, Transition
from mien.entity import Entity


@dataclass(frozen=True, slots=True)
class Done:
    """The event for `parent.to(next).on(Done)`, which fires when `parent` has finished.

    A state has finished when its active child is final, and a parallel state when all its children
    have finished. Only transitions from the finished state get the event.
    """

    #: The name of the state that has finished.
    state: str


class Change(NamedTuple):
    """What happened in one transition. An observer, a hook or a `do` function can ask for it.

    After a reaction, which is a `State.on`, `left` and `entered` are empty.
    """

    tick: int
    entity: Entity
    #: The names of the innermost states that the entity left.
    left: tuple[str, ...]
    #: The names of the innermost states that it entered.
    entered: tuple[str, ...]
    #: Such as "on Hit", "when spots", "after 0.5s", "spawn", or another method of the World.
    cause: str
    machines: tuple[str, ...]
    transitions: tuple[Transition, ...] = ()
    event: object = None
    #: Every state that was entered, outer first.
    states: tuple[State, ...] = ()
    #: The states in `states` that `resume()` has gone back to, so that their visit is not new.
    resumed: tuple[State, ...] = ()

    def __str__(self) -> str:
        route = f"{', '.join(self.left) or '-'} -> {', '.join(self.entered) or '-'}"
        what = route if self.left or self.entered else "stays"
        machines = " + ".join(self.machines)
        return f"tick {self.tick}: entity {self.entity} {machines}: {what} ({self.cause})"
