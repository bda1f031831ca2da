"""The record of a transition, and the ways to listen to a world."""

import logging
from typing import NamedTuple

from mien.chart.plan import Plan
from mien.chart.state import State, Transition
from mien.entity import Entity

log = logging.getLogger("mien")


class Change(NamedTuple):
    """A transition that has just happened. A reaction leaves and enters nothing."""

    tick: int
    entity: Entity
    #: Names of leaf states.
    left: tuple[str, ...]
    entered: tuple[str, ...]
    #: Such as "on Hit", "when spots", "after 0.5s", "change_state", "spawn" or "despawn".
    cause: str
    machines: tuple[str, ...]
    transitions: tuple[Transition, ...] = ()
    event: object = None
    #: Every state that was entered, outer first.
    states: tuple[State, ...] = ()

    def __str__(self) -> str:
        route = f"{', '.join(self.left) or '-'} -> {', '.join(self.entered) or '-'}"
        what = route if self.left or self.entered else "stays"
        machines = " + ".join(self.machines)
        return f"tick {self.tick}: entity {self.entity} {machines}: {what} ({self.cause})"


def change_from(plan: Plan, tick: int, entity: Entity, event: object) -> Change:
    transitions = tuple(edge.transition for edge in plan.edges)
    forced = "change_state" if plan.before.active else "spawn"
    touched = (*plan.enters, *(edge.source for edge in plan.edges))
    return Change(
        tick,
        entity,
        tuple(node.name for node in reversed(plan.exits) if not node.children),
        tuple(node.name for node in plan.enters if not node.children),
        ", ".join(dict.fromkeys(t.trigger for t in transitions)) or forced,
        tuple(dict.fromkeys(node.machine for node in touched)),
        transitions,
        event,
        tuple(node.state for node in plan.enters if node.parent),
    )


class Tap:
    """Follows a world from outside, as rewind, replay and the view do."""

    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        pass

    def before_send(self, entity: Entity, event: object) -> None:
        """An event is being sent between ticks."""

    def before_change_state(self, entity: Entity, path: str) -> None:
        """A state is being forced between ticks."""

    def after_load(self) -> None:
        pass

    def after_reload(self) -> None:
        """A machine has been replaced by a new version."""

    def after_outside_write(self) -> None:
        """An `after_tick` function has run, or the inspector has edited a number."""
