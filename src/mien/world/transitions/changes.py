"""What observers, listeners and the log are told about transitions and events."""

from logging import DEBUG

from mien.chart.events import Change
from mien.chart.graph import Edge, Node
from mien.chart.plan import Plan, leaf_paths
from mien.chart.state import Transition
from mien.entity import Entity
from mien.errors import add_note, log, name_of
from mien.world.data.world_data import WorldData

#: How many ticks in a row an entity may bounce between two states before the log says so.
BOUNCES = 6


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
        tuple(node.state for node in resumed_in(plan)),
    )


def resumed_in(plan: Plan) -> list[Node]:
    return [node for top in plan.resumed for node in plan.after.within(top)]


def tell(data: WorldData, change: Change) -> None:
    log.debug("%s", change)
    for observer in tuple(data.observers):
        try:
            observer(change)
        except Exception as error:
            add_note(error, f"In an observer, at {change}.")
            data.queue.errors.append(error)


def note_ignored(data: WorldData, entity: int, event: object) -> None:
    for listener in tuple(data.listeners):
        listener.after_ignored(entity, event)
    if not log.isEnabledFor(DEBUG):
        return
    if not data.alive(entity):
        reason = "it is parked" if data.rooms.room_of(entity) else "it is gone"
    elif state := data.states.get(entity):
        reason = f"nothing in {leaf_paths(state.configuration.leaves)} takes it"
    else:
        reason = "it has no machine"
    log.debug(f"tick {data.tick}: entity {entity} ignores {name_of(event)}: {reason}")


class Flicker:
    """Notices two conditions that bounce an entity back and forth, tick after tick."""

    def __init__(self) -> None:
        #: By entity, for last tick and this: the last two conditions to fire, and how many did.
        self._before: dict[int, tuple[Edge, Edge | None, int]] = {}
        self._now: dict[int, tuple[Edge, Edge | None, int]] = {}
        self._warned: set[frozenset[Transition]] = set()

    def next_tick(self) -> None:
        self._before, self._now = self._now, {}

    def count(self, entity: int, edge: Edge) -> None:
        """A condition has ended a state that lasted one tick."""
        last, earlier, bounces = self._before.get(entity, (None, None, 0))
        bounces = bounces + 1 if edge is earlier else 2 if last else 1
        self._now[entity] = edge, last, bounces
        pair = frozenset((edge.transition, (last or edge).transition))
        if bounces >= BOUNCES and len(pair) == 2 and pair not in self._warned:
            self._warned.add(pair)
            log.warning(
                f"Entity {entity} flickers every tick between `{last}` and `{edge}`. "
                "Leave a gap between their thresholds, or add .held()."
            )
