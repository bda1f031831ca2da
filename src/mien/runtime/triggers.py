"""From an event, a forced change, a timer or a pass-through to the plan that answers it."""

from collections.abc import Callable, Sequence

from mien.chart.choice import choose, resolve_targets
from mien.chart.graph import Edge, Node
from mien.chart.plan import Move, Plan
from mien.machines import MachineState
from mien.runtime.calls import due, holds
from mien.runtime.core import Core
from mien.runtime.transition import perform


def select(
    state: MachineState, edges: Sequence[Edge], enabled: Callable[[Edge], bool]
) -> Plan | None:
    configuration = state.configuration
    if len(edges) == 1 or len(configuration.leaves) == 1:  # at most one can fire: the first wins
        for edge in edges:
            if enabled(edge):
                return plan_for(state, edge)
        return None
    moves = choose(configuration, edges, enabled, state.recall)
    return state.chart.plan(configuration, moves) if moves else None


def plan_for(state: MachineState, edge: Edge) -> Plan:
    configuration = state.configuration
    plan: Plan | None = configuration.plans.get(edge)
    if plan is None:
        move = resolve_targets(edge, configuration, state.recall)
        plan = state.chart.plan(configuration, (move,))
        if not edge.returns:
            state.chart.keep(configuration, edge, plan)
    return plan


def is_open(core: Core, entity: int, edge: Edge, event: object = None) -> bool:
    """Whether the edge's delay is over and its conditions are true."""
    on_time = edge.delay is None or due(core, entity, edge) <= core.tick
    return on_time and holds(core, edge, entity, event)


def is_outranked(core: Core, entity: int, edge: Edge) -> bool:
    """Whether an earlier transition, though skipped, is still true, and so keeps its target."""
    members = core.states[entity].configuration.members
    return any(e.has_arrived(members) and holds(core, e, entity, None) for e in edge.yields_to)


def deliver(core: Core, entity: int, event: object) -> None:
    if core.store.exists(entity) and (state := core.states.get(entity)) is not None:
        plan = state.configuration.plans.get(type(event)) or _answer(core, state, event)
        if plan is not None:
            return perform(core, entity, plan, event)
    core.note_ignored(entity, event)


def _answer(core: Core, state: MachineState, event: object) -> Plan | None:
    edges = state.configuration.listeners(type(event))
    if not edges:
        return None
    plan = select(state, edges, lambda edge: is_open(core, state.entity, edge, event))
    if plan and not any(edge.guarded or edge.returns for edge in edges):
        state.chart.keep(state.configuration, type(event), plan)
    return plan if core.alive(state.entity) else None


def force(core: Core, entity: int, target: Node) -> None:
    state = core.states.get(entity) if core.alive(entity) else None
    if state and target not in state.configuration.members:
        move = Move(None, state.configuration.anchor(target), (target,))
        perform(core, entity, state.chart.plan(state.configuration, (move,)))


def pass_through(core: Core, entity: int, nodes: frozenset[Node]) -> None:
    """Take one step out of the pass-through states that the entity has just entered."""
    if not core.alive(entity):
        return
    state = core.states[entity]
    edges = [
        edge
        for edge in state.configuration.by_priority
        if edge.source in nodes and (edge.is_untriggered or edge.is_condition) and not edge.hold
    ]
    plan = select(state, edges, lambda edge: is_open(core, entity, edge))
    if plan and core.alive(entity):
        perform(core, entity, plan)
        if rest := nodes.difference(plan.exits, (edge.source for edge in plan.edges)):
            core.queue.passing.append((entity, rest, core.queue.cause))


def fire_timers(core: Core, entity: int) -> bool:
    """Fire the timers that are due and can fire together. Returns whether there were any."""
    state = core.states.get(entity)
    if state is None or state.next_due > core.tick:
        return False
    edges = []
    for edge in state.configuration.timers:
        if (state.due(edge) or due(core, entity, edge)) <= core.tick:
            edges.append(edge)
    if not edges or not core.store.exists(entity) or entity not in core.states:
        return False
    plan = plan_for(state, edges[0]) if len(edges) == 1 else select(state, edges, lambda _: True)
    assert plan
    perform(core, entity, plan)
    return True
