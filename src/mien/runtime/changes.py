"""What observers and the log are told about a transition."""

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


def change_from(plan: Plan, tick: int, entity: int, event: object) -> Change:
    transitions = tuple(edge.transition for edge in plan.edges)
    forced = "change_state" if plan.before.active else "spawn"
    touched = (*plan.enters, *(edge.source for edge in plan.edges))
    return Change(
        tick,
        Entity(entity),
        tuple(node.name for node in reversed(plan.exits) if not node.children),
        tuple(node.name for node in plan.enters if not node.children),
        ", ".join(dict.fromkeys(t.trigger for t in transitions)) or forced,
        tuple(dict.fromkeys(node.machine for node in touched)),
        transitions,
        event,
        tuple(node.state for node in plan.enters if node.parent),
    )
