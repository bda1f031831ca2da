"""What mien itself hands to a game's hooks and `do` functions."""

from dataclasses import dataclass
from typing import NamedTuple

from mien.chart.state import State, Transition
from mien.entity import Entity


@dataclass(frozen=True, slots=True)
class Done:
    """The event for `parent.to(next).on(Done)`, which fires when `parent` has finished.

    A state has finished when its active child is final, and a parallel one when all its regions
    have. Only that state's own transitions are offered it.
    """

    #: The name of the state that has finished.
    state: str


class Change(NamedTuple):
    """A transition, as an observer, a hook or an action sees it. A reaction leaves nothing."""

    tick: int
    entity: Entity
    #: Names of leaf states.
    left: tuple[str, ...]
    entered: tuple[str, ...]
    #: Such as "on Hit", "when spots", "after 0.5s", "spawn", or another method of the World.
    cause: str
    machines: tuple[str, ...]
    transitions: tuple[Transition, ...] = ()
    event: object = None
    #: Every state that was entered, outer first.
    states: tuple[State, ...] = ()
    #: Those of them that `resume()` has gone back to, so that their visit is not new.
    resumed: tuple[State, ...] = ()

    def __str__(self) -> str:
        route = f"{', '.join(self.left) or '-'} -> {', '.join(self.entered) or '-'}"
        what = route if self.left or self.entered else "stays"
        machines = " + ".join(self.machines)
        return f"tick {self.tick}: entity {self.entity} {machines}: {what} ({self.cause})"
