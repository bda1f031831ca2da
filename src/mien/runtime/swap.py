"""Carrying out a plan: the only code that moves an entity from one state to another."""

from collections.abc import Mapping
from typing import Any

from mien.chart.graph import Node, Slot
from mien.chart.plan import Plan, leaf_paths
from mien.codec import Refusal
from mien.errors import MienError, add_note
from mien.runtime.agenda import Cause
from mien.runtime.agent import NEVER, UNSET, Agent, Visit
from mien.runtime.calls import call, due
from mien.runtime.changes import change_from
from mien.runtime.core import Core
from mien.store import Patch, exists, fetch


class Lane:
    """The part of a plan that happens on one entity: the agent's own, or a child."""

    __slots__ = ("arriving", "child", "parking", "patch", "vacant")

    def __init__(self, plan: Plan, child: str | None) -> None:
        self.child = child
        leaving = [slot.type for slot in plan.leaving if slot.child == child]
        arriving = [slot for slot in plan.arriving if slot.child == child]
        self.parking = tuple(
            (slot.index, slot.type, slot.packer.pack)
            for slot in plan.parking
            if slot.child == child
        )
        self.arriving = tuple((slot.index, slot.packer.unpack) for slot in arriving)
        self.vacant = tuple(slot.type for slot in arriving if slot.type not in leaving)
        self.patch = Patch(leaving, [slot.type for slot in arriving])


class Swap:
    """A plan's lanes, and which of the rarer steps it needs."""

    __slots__ = ("children", "own", "quiet", "resets_clock", "timed", "watched")

    def __init__(self, plan: Plan) -> None:
        names = {slot.child for slot in (*plan.leaving, *plan.arriving) if slot.child}
        self.own = Lane(plan, None)
        self.children = tuple(Lane(plan, name) for name in sorted(names))
        self.timed = bool(plan.before.timers or plan.after.timers)
        self.watched = plan.before.watched or plan.after.watched
        self.resets_clock = bool(plan.spent or plan.asked or plan.unheld or plan.resumed)
        self.quiet = not (plan.calls_after or plan.asked or plan.passing)


def perform(core: Core, agent: Agent, plan: Plan, event: object = None) -> None:
    """Exit hooks, the swap, actions, enter hooks. An error before the swap changes nothing."""
    entity, agenda = agent.entity, core.agenda
    swap: Swap = plan.bound
    if swap is None:
        swap = plan.bound = Swap(plan)
    cause = agenda.cause
    if cause is not None:
        agenda.check_chain(entity, cause)
    if plan.calls_before:
        agenda.cause = Cause(cause.length + 1 if cause else 1, plan, cause)
        for hook in plan.calls_before:
            call(core, hook, entity, event, plan)
        if not core.alive(entity):
            return

    # Everything that can fail works on a copy.
    stored, left = agent.parked.copy(), agent.left
    try:
        if plan.remembered:
            left = {**left, **{node: _visit(core, agent, node) for node in plan.remembered}}
        if plan.forgotten or plan.resumed:
            _restart_data(plan, left, stored)
        arriving = _stage(core, agent, entity, swap.own, stored)
        if swap.children:
            staged = []
            for lane in swap.children:
                host = agent.children[lane.child or ""]
                if exists(host):
                    staged.append((host, lane, _stage(core, agent, host, lane, stored)))
                else:  # what would be live goes the way of its entity
                    for index, _ in lane.arriving:
                        stored[index] = None
    except Refusal as refusal:
        occasion = f" as entity {entity} leaves {leaf_paths(plan.exits or plan.before.leaves)}"
        raise refusal.explain("park", occasion) from refusal.__cause__
    except Exception as error:
        add_note(error, f"For entity {entity} at {plan}.")
        raise

    core.store.change(entity, swap.own.patch, arriving)
    if swap.children:
        for host, lane, components in staged:
            core.store.change(host, lane.patch, components)
            if host in core.agents:
                core.dirty.add(host)
    agent.now, agent.parked, agent.left = plan.after, stored, left
    clock, tick = agent.clock, core.tick
    for cell, ticks in plan.stamps:
        clock[cell] = tick + ticks
    if swap.resets_clock:
        _reset_clock(core, agent, plan)
    if swap.watched:
        core.dirty.add(entity)
    if entity in core.owned:
        paths = {node.path for node in plan.exits}
        agenda.doomed.extend(sorted(e for e, path in core.owned[entity].items() if path in paths))
    if swap.timed:
        core.calendar.schedule(agent)
    if not swap.quiet or core.logging or core.observers:
        _follow_up(core, agent, plan, event, cause)


def _stage(core: Core, agent: Agent, host: int, lane: Lane, stored: list[Any]) -> list[object]:
    """Pack what leaves into `stored`, and return what arrives."""
    for index, cls, pack in lane.parking:
        component = fetch(host, cls)
        if component is not None:  # unless it was removed straight from esper
            stored[index] = pack(component, core.check_nested)
    for cls in lane.vacant:
        if fetch(host, cls) is not None:
            raise MienError(
                f"Entity {host} has a {cls.__name__} that was added straight to esper, and a "
                "state's own would overwrite it. Remove it, or change the state's instead."
            )
    arriving = []
    for index, unpack in lane.arriving:
        arriving.append(unpack(stored[index] or agent.starts[index]))
        stored[index] = None
    return arriving


def _visit(core: Core, agent: Agent, state: Node) -> Visit:
    inside = agent.now.within(state)
    leaves = tuple(node for node in inside if not node.children)
    if not state.resumable:
        return Visit(leaves, {}, {}, {})
    clock, tick = agent.clock, core.tick
    dues = {e: clock[e.due_cell] for node in inside for e in node.edges if e.delay is not None}
    slots = [slot for node in inside for slot, fresh in node.slots.items() if fresh]
    return Visit(
        leaves,
        {node: tick - clock[node.index] for node in inside},
        {edge: at if at == NEVER else at - tick for edge, at in dues.items() if at != UNSET},
        {slot: data for slot in slots if (data := _snapshot(core, agent, slot))},
    )


def _snapshot(core: Core, agent: Agent, slot: Slot) -> bytes | None:
    if not agent.is_live(slot):
        return agent.parked[slot.index] or agent.starts[slot.index]
    component = fetch(agent.host(slot), slot.type)
    return None if component is None else slot.packer.pack(component, core.check_nested)


def _restart_data(plan: Plan, left: Mapping[Node, Visit], stored: list[bytes | None]) -> None:
    for slot in plan.forgotten:
        stored[slot.index] = None
    for node in plan.resumed:
        for slot, data in left[node].fresh.items():
            if slot in plan.restarted:
                stored[slot.index] = data


def _reset_clock(core: Core, agent: Agent, plan: Plan) -> None:
    clock, tick = agent.clock, core.tick
    for edge in plan.spent:
        clock[edge.due_cell] = NEVER
    for edge in plan.asked:
        clock[edge.due_cell] = UNSET
    for edge in plan.unheld:
        clock[edge.held_cell] = UNSET
    for state in plan.resumed:
        visit = agent.left[state]
        for node, ticks in visit.elapsed.items():
            clock[node.index] = tick - ticks
        for edge, ticks in visit.remaining.items():
            clock[edge.due_cell] = ticks if ticks == NEVER else tick + max(ticks, edge.is_timer)
        if core.ticking:
            core.newcomers.setdefault(agent.entity, set()).update(visit.elapsed)


def _follow_up(core: Core, agent: Agent, plan: Plan, event: object, cause: Cause | None) -> None:
    """The transition stands by now, so an error stops only the function that raised it."""
    agenda = core.agenda
    length = cause.length + 1 if cause else int(bool(plan.before.active))  # a spawn is not a link
    agenda.cause = Cause(length, plan, cause)
    if plan.passing:
        agenda.passing.append((agent, plan.passing, agenda.cause))
    if core.logging or core.observers:
        core.tell(change_from(plan, core.tick, agent.entity, event))
    for function in plan.calls_after:
        try:
            call(core, function, agent.entity, event, plan if plan.enters else plan.edges[0])
        except Exception as error:
            agenda.fail(error)
    for edge in plan.asked:
        try:
            due(core, agent, edge, event)
        except Exception as error:
            agenda.fail(error)
    if plan.asked:
        core.calendar.schedule(agent)
