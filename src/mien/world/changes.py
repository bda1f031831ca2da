"""What observers, listeners and the log are told about transitions and events."""

from __future__ import annotations

from logging import DEBUG
from typing import TYPE_CHECKING

from mien.chart.events import Change
from mien.chart.graph import Edge, Node
from mien.chart.plan import Plan, leaf_paths
from mien.chart.state import Transition
from mien.entity import Entity
from mien.errors import add_note, log, name_of
from mien.world.commands import Command

if TYPE_CHECKING:
    from mien.world.engine import Engine
    from mien.world.match import PlayerInput
    from mien.world.snapshot import Snapshot

#: How many ticks in a row an entity may bounce between two states before the log says so.
BOUNCES = 6


class Listener:
    """Follows a world from outside, as rewind, the recorder and the inspector do."""

    #: If not, then during a netplay match it is told only of the true ticks.
    sees_guesses = True

    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        """The tick is over, and its `World.after_tick` functions have yet to run."""

    def at_rest(self) -> None:
        """The tick is over, and its `World.after_tick` functions have run."""

    def before_command(self, command: Command) -> None:
        """The game has made a call between ticks, such as `send` or `spawn`."""

    def after_command(self) -> None:
        """That call has been carried out."""

    def after_outside_write(self) -> None:
        """The world may have changed with no command, as by an `after_tick` function."""

    def after_ignored(self, entity: int, event: object) -> None:
        """No transition has taken an event."""

    def after_load(self) -> None:
        """A save has been loaded, or a snapshot restored."""

    def after_reorder(self) -> None:
        """A save or a snapshot has put the world's sets in order."""

    def before_match(self) -> None:
        """A session is about to take the world over."""

    def after_match(self) -> None:
        pass

    def before_rollback(self, tick: int) -> None:
        """A session is about to go back to this tick. That is no load."""

    def after_true_tick(self, inputs: list[PlayerInput], after: Snapshot, deferred: bool) -> None:
        """All of a tick's inputs are known. `deferred` is whether it called `after_tick`."""

    def before_reload(self) -> None:
        """A machine is about to be replaced by a new version."""

    def after_reload(self) -> None:
        pass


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


def tell(engine: Engine, change: Change) -> None:
    log.debug("%s", change)
    for observer in tuple(engine.observers):
        try:
            observer(change)
        except Exception as error:
            add_note(error, f"In an observer, at {change}.")
            engine.queue.errors.append(error)


def note_ignored(engine: Engine, entity: int, event: object) -> None:
    for listener in tuple(engine.listeners):
        listener.after_ignored(entity, event)
    if not log.isEnabledFor(DEBUG):
        return
    if not engine.alive(entity):
        reason = "it is parked" if engine.rooms.room_of(entity) else "it is gone"
    elif state := engine.states.get(entity):
        reason = f"nothing in {leaf_paths(state.configuration.leaves)} takes it"
    else:
        reason = "it has no machine"
    log.debug(f"tick {engine.tick}: entity {entity} ignores {name_of(event)}: {reason}")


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
