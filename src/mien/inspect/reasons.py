"""Why each transition out of an entity's states has not fired."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

from mien.chart.choice import aim, choose, conflict
from mien.chart.graph import Edge
from mien.chart.signature import Signature
from mien.chart.state import Transition
from mien.codec import Refusal, copy_of, first_difference
from mien.errors import name_of
from mien.inspect.values import show
from mien.runtime.agenda import Agenda
from mien.runtime.agent import NEVER, UNSET, Agent
from mien.runtime.calls import Absent, arguments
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


def reasons(core: Core, agent: Agent) -> list[Reason]:
    now = agent.now
    found: dict[Edge, Reason] = {}
    with _rehearsal(core):
        for edge in now.edges:
            found[edge] = _reason(core, agent, edge)
    for edge in now.edges:
        if found[edge].status in ("ready", "event") and (rival := _rival(agent, edge, found)):
            found[edge] = Reason(edge.transition, "outranked", f"outranked by {rival.transition}")
    for edge in (edge for root in agent.chart.roots for edge in root.edges):
        if blocker := now.blocker(edge):
            found[edge] = Reason(edge.transition, "skipped", f"skipped while in {blocker.name}")
    return list(found.values())


@contextmanager
def _rehearsal(core: Core) -> Iterator[None]:
    """Whatever a condition sends, or draws from `world.random`, is undone."""
    before = core.agenda, core.busy, core.random.getstate()
    core.agenda, core.busy = Agenda(is_rehearsal=True), True
    try:
        yield
    finally:
        core.agenda, core.busy, state = before
        core.random.setstate(state)


def _reason(core: Core, agent: Agent, edge: Edge) -> Reason:
    transition, clock = edge.transition, agent.clock
    if edge.delay is not None:
        due = clock[edge.due_cell]
        if due == NEVER:
            return Reason(transition, "skipped", "has fired once in this visit")
        if due == UNSET:
            return Reason(transition, "time", f"has yet to ask {name_of(transition.delay)}")
        if due > core.tick:
            left = (due - core.tick) / core.rate
            then = "" if edge.is_timer else f", then {transition.trigger.rpartition(' after ')[0]}"
            return Reason(transition, "time", f"{left:.2f}s left{then}", left)
    waiting = f"waiting for {' or '.join(map(name_of, transition.events))}"
    for condition in edge.conditions:
        if _takes_event(condition, transition):
            waiting += f", if {condition.name} accepts it"
        elif objection := _objection(core, agent, condition):
            status, text = objection
            return Reason(
                transition, status, f"{waiting}, but {text}" if transition.event else text
            )
    if transition.event:
        return Reason(transition, "event", waiting)
    began = clock[edge.held_cell] if edge.hold else UNSET
    if edge.hold and (ticks := edge.hold - (0 if began == UNSET else core.tick - began)) > 0:
        left = ticks / core.rate
        return Reason(transition, "held", f"true, but must hold {left:.2f}s more", left)
    return Reason(transition, "ready", "fires when it is next tried")


def _takes_event(condition: Signature, transition: Transition) -> bool:
    return any(parameter.takes_any(transition.events) for parameter in condition.parameters)


def _objection(core: Core, agent: Agent, condition: Signature) -> tuple[Status, str] | None:
    try:
        values = arguments(core, condition, agent.entity, None)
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


def _rival(agent: Agent, edge: Edge, found: dict[Edge, Reason]) -> Edge | None:
    """The transition that would fire instead, if this one's trigger came now."""
    now, transition = agent.now, edge.transition
    if transition.events:
        edges = now.listeners(transition.events[0])
        sure = {
            other
            for other in edges
            if found[other].status in ("event", "outranked")
            and not any(_takes_event(c, other.transition) for c in other.conditions)
        }
    else:
        edges = now.timers if edge.is_timer else now.polled
        sure = {other for other in edges if found[other].status in ("ready", "outranked")}
    moves = choose(now, edges, lambda other: other is edge or other in sure, agent.left)
    if edge not in edges or any(move.edge is edge for move in moves):
        return None
    own = aim(edge, now, agent.left)
    return next((move.edge for move in moves if conflict(move, own)), moves[0].edge)
