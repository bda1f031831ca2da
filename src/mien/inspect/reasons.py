"""Why each transition out of an entity's states has not fired."""

from typing import Literal, NamedTuple

from mien.chart.choice import choose, conflict, resolve_targets
from mien.chart.events import Done
from mien.chart.graph import Edge
from mien.chart.signature import Signature
from mien.chart.state import Transition
from mien.codec import ANY_PACKER
from mien.errors import name_of
from mien.inspect.values import show
from mien.machines import NEVER, MachineState
from mien.world import Absent, World, internals

Status = Literal[
    "event", "time", "false", "held", "outranked", "skipped", "error", "ready", "paused"
]


class Reason(NamedTuple):
    """What stands between a transition and firing."""

    transition: Transition
    #: "event", "time", "false", "held", "outranked", "skipped", "error", "ready" or "paused".
    status: Status
    text: str
    seconds_left: float | None = None

    def __str__(self) -> str:
        return f"{self.transition.route}: {self.text}"


def reasons(world: World, state: MachineState) -> list[Reason]:
    def try_all() -> dict[Edge, Reason]:
        return {edge: _reason(world, state, edge) for edge in configuration.edges}

    configuration = state.configuration
    has_conditions = any(edge.conditions for edge in configuration.edges)
    found = internals(world).dry_run(try_all) if has_conditions else try_all()
    for edge in configuration.edges:
        if found[edge].status in ("ready", "event") and (rival := _rival(state, edge, found)):
            found[edge] = Reason(edge.transition, "outranked", f"outranked by {rival.transition}")
    pauses = internals(world).pauses()
    for edge in configuration.edges if pauses else ():
        if not edge.transition.event and (state.entity, edge.source.machine) not in pauses:
            reason = found[edge]
            text = "paused" if reason.status == "ready" else f"paused; {reason.text}"
            found[edge] = reason._replace(status="paused", text=text)
    for edge in (edge for node in configuration.active for edge in node.edges):
        if blocker := configuration.blocker(edge):
            found[edge] = Reason(edge.transition, "skipped", f"skipped while in {blocker.name}")
    return list(found.values())


def _reason(world: World, state: MachineState, edge: Edge) -> Reason:
    transition = edge.transition
    if edge.delay is not None:
        due = state.due(edge)
        if due == NEVER:
            return Reason(transition, "skipped", "has fired once in this visit")
        if due is None:
            return Reason(transition, "time", f"has yet to ask {name_of(transition.delay)}")
        if due > world.tick:
            left = (due - world.tick) / internals(world).charts.rate
            then = "" if edge.is_timer else f", then {transition.trigger.rpartition(' after ')[0]}"
            if event := state.buffered().get(edge):
                then = f", and a {name_of(ANY_PACKER.unpack(event))} is waiting"
            return Reason(transition, "time", f"{left:.2f}s left{then}", left)
    waiting = f"waiting for {' or '.join(map(name_of, transition.events))}"
    if transition.events == (Done,):
        waiting = f"waiting for {edge.source.name} to finish"
    for condition in edge.conditions:
        if _takes_event(condition, transition):
            waiting += f", if {condition.name} accepts it"
        elif objection := _objection(world, state, condition):
            status, text = objection
            return Reason(
                transition, status, f"{waiting}, but {text}" if transition.event else text
            )
    if transition.event:
        return Reason(transition, "event", waiting)
    for earlier in edge.yields_to:
        is_there = earlier.has_arrived(state.configuration.members)
        if is_there and not any(_objection(world, state, c) for c in earlier.conditions):
            return Reason(transition, "outranked", f"outranked by {earlier.transition}")
    if edge.hold:
        began = state.held_since(edge)
        ticks_held = 0 if began is None else world.tick - began
        if ticks_held < edge.hold:
            left = (edge.hold - ticks_held) / internals(world).charts.rate
            return Reason(transition, "held", f"true, but must hold {left:.2f}s more", left)
    return Reason(transition, "ready", "fires when it is next tried")


def _takes_event(condition: Signature, transition: Transition) -> bool:
    return any(parameter.takes_any(transition.events) for parameter in condition.parameters)


def _objection(
    world: World, state: MachineState, condition: Signature
) -> tuple[Status, str] | None:
    try:
        values = internals(world).arguments(condition, state.entity)
        data = [v for v in values if v is not world and type(v) is not int and v is not None]
        # Described before the call, since the condition may write to them.
        on = f" for {', '.join(map(show, data))}" if data else ""
        if condition.call(*values):
            return None
    except Absent as absent:
        return "false", str(absent).partition(". ")[0]
    except Exception as error:
        return "error", f"{condition.name} raises {error!r}"
    return "false", f"{condition.name} is false{on}"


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
