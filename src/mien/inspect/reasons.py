"""Why each transition out of an entity's states has not fired."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

from mien.chart.choice import choose, conflict, resolve_targets
from mien.chart.graph import Edge
from mien.chart.signature import Signature
from mien.chart.state import Transition
from mien.codec import Refusal, copy_of, first_difference
from mien.errors import name_of
from mien.inspect.values import show
from mien.machines import NEVER, MachineState
from mien.runtime.calls import Absent, arguments
from mien.runtime.commands import CommandQueue
from mien.runtime.core import Core

Status = Literal["event", "time", "false", "held", "outranked", "skipped", "error", "ready"]


class Reason(NamedTuple):
    """What stands between a transition and firing."""

    transition: Transition
    status: Status
    text: str
    seconds_left: float | None = None

    def __str__(self) -> str:
        return f"{self.transition.route}: {self.text}"


def reasons(core: Core, state: MachineState) -> list[Reason]:
    configuration = state.configuration
    found: dict[Edge, Reason] = {}
    with _dry_run(core):
        for edge in configuration.edges:
            found[edge] = _reason(core, state, edge)
    for edge in configuration.edges:
        if found[edge].status in ("ready", "event") and (rival := _rival(state, edge, found)):
            found[edge] = Reason(edge.transition, "outranked", f"outranked by {rival.transition}")
    for edge in (edge for root in state.chart.roots for edge in root.edges):
        if blocker := configuration.blocker(edge):
            found[edge] = Reason(edge.transition, "skipped", f"skipped while in {blocker.name}")
    return list(found.values())


@contextmanager
def _dry_run(core: Core) -> Iterator[None]:
    """Whatever a condition sends, or draws from `world.random`, is undone."""
    queue, chance = core.queue, core.random.getstate()
    core.queue = CommandQueue(is_dry_run=True)
    try:
        yield
    finally:
        core.queue = queue
        core.random.setstate(chance)


def _reason(core: Core, state: MachineState, edge: Edge) -> Reason:
    transition = edge.transition
    if edge.delay is not None:
        due = state.due(edge)
        if due == NEVER:
            return Reason(transition, "skipped", "has fired once in this visit")
        if due is None:
            return Reason(transition, "time", f"has yet to ask {name_of(transition.delay)}")
        if due > core.tick:
            left = (due - core.tick) / core.rate
            then = "" if edge.is_timer else f", then {transition.trigger.rpartition(' after ')[0]}"
            return Reason(transition, "time", f"{left:.2f}s left{then}", left)
    waiting = f"waiting for {' or '.join(map(name_of, transition.events))}"
    for condition in edge.conditions:
        if _takes_event(condition, transition):
            waiting += f", if {condition.name} accepts it"
        elif objection := _objection(core, state, condition):
            status, text = objection
            return Reason(
                transition, status, f"{waiting}, but {text}" if transition.event else text
            )
    if transition.event:
        return Reason(transition, "event", waiting)
    began = state.held_since(edge) if edge.hold else None
    if edge.hold and (ticks := edge.hold - (0 if began is None else core.tick - began)) > 0:
        left = ticks / core.rate
        return Reason(transition, "held", f"true, but must hold {left:.2f}s more", left)
    return Reason(transition, "ready", "fires when it is next tried")


def _takes_event(condition: Signature, transition: Transition) -> bool:
    return any(parameter.takes_any(transition.events) for parameter in condition.parameters)


def _objection(core: Core, state: MachineState, condition: Signature) -> tuple[Status, str] | None:
    try:
        values = arguments(core, condition, state.entity, None)
        data = [v for v in values if v is not core.world() and type(v) is not int and v is not None]
        if _try(core, condition, values):
            return None
    except Absent as absent:
        return "false", str(absent).partition(". ")[0]
    except Exception as error:
        return "error", f"{condition.name} raises {error!r}"
    on = f" for {', '.join(map(show, data))}" if data else ""
    return "false", f"{condition.name} is false{on}"


def _try(core: Core, condition: Signature, values: list[object]) -> object:
    """First on copies, in case it writes to them. If it does not, `is` needs the originals."""
    copies, chance = list(map(_copy, values)), core.random.getstate()
    answer = condition.call(*copies)
    if any(map(first_difference, values, copies)):
        return answer
    core.random.setstate(chance)
    return condition.call(*values)


def _copy(value: object) -> object:
    with suppress(Refusal):
        return copy_of(value)
    return value


def _rival(state: MachineState, edge: Edge, found: dict[Edge, Reason]) -> Edge | None:
    """The transition that would fire instead, if this one's trigger came now."""
    configuration, transition = state.configuration, edge.transition
    if transition.events:
        edges = configuration.listeners(transition.events[0])
        sure = {
            other
            for other in edges
            if found[other].status in ("event", "outranked")
            and not any(_takes_event(c, other.transition) for c in other.conditions)
        }
    else:
        edges = configuration.timers if edge.is_timer else configuration.polled
        sure = {other for other in edges if found[other].status in ("ready", "outranked")}
    moves = choose(configuration, edges, lambda other: other is edge or other in sure, state.recall)
    if edge not in edges or any(move.edge is edge for move in moves):
        return None
    own = resolve_targets(edge, configuration, state.recall)
    return next((move.edge for move in moves if conflict(move, own)), moves[0].edge)
