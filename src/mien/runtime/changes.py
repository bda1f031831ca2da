"""What observers and the log are told about a transition."""

import logging

from mien.chart.events import Change
from mien.chart.plan import Plan
from mien.entity import Entity

log = logging.getLogger("mien")


def change_from(plan: Plan, tick: int, entity: int, event: object) -> Change:
    transitions = tuple(edge.transition for edge in plan.edges)
    touched = (
        *plan.enters,
        *(plan.exits if plan.detached else ()),
        *(edge.source for edge in plan.edges),
    )
    return Change(
        tick,
        Entity(entity),
        tuple(node.name for node in reversed(plan.exits) if not node.children),
        tuple(node.name for node in plan.enters if not node.children),
        ", ".join(dict.fromkeys(t.trigger for t in transitions)) or plan.cause,
        tuple(dict.fromkeys(node.machine for node in touched)),
        transitions,
        event,
        tuple(node.state for node in plan.enters if node.parent),
    )
