"""From an event, a forced change, a timer or a pass-through to the plan that answers it."""

from collections.abc import Callable, Sequence

from mien.chart.choice import choose, jump_to, resolve_targets
from mien.chart.events import Done
from mien.chart.graph import Edge, Goal
from mien.chart.plan import Plan
from mien.codec import ANY_PACKER, Refusal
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
        if state.configuration.buffers and core.states.get(entity, state).has_buffered_since(state):
            return None
    core.note_ignored(entity, event)


def _answer(core: Core, state: MachineState, event: object) -> Plan | None:
    edges = state.configuration.listeners(type(event))
    if not edges:
        return None
    plan = select(state, edges, lambda edge: _takes(core, state.entity, edge, event))
    if plan and not any(edge.guarded or edge.returns for edge in edges):
        state.chart.keep(state.configuration, type(event), plan)
    return plan if core.alive(state.entity) else None


def _takes(core: Core, entity: int, edge: Edge, event: object) -> bool:
    """As `is_open`. A buffered transition keeps an event that is too soon for it."""
    if not edge.transition.buffers or due(core, entity, edge) <= core.tick:
        return is_open(core, entity, edge, event)
    # The conditions that are not about the event are for when its time comes.
    about_it = [c for c in edge.conditions if any(p.takes_any([type(event)]) for p in c.parameters)]
    if holds(core, edge, entity, event, about_it):
        try:
            data = ANY_PACKER.pack(event)
        except Refusal as refusal:
            raise refusal.explain(
                "buffer", f" for entity {entity} at {edge}"
            ) from refusal.__cause__
        core.states.put(core.states[entity].with_buffered(edge, data))
    return False


def force(core: Core, entity: int, goal: Goal) -> None:
    state = core.states.get(entity) if core.alive(entity) else None
    target = state.chart.target_of(goal) if state else None  # its machine may have been detached
    if state and target and target.node not in state.configuration.members:
        move = jump_to(target, state.configuration, state.recall)
        perform(core, entity, state.chart.plan(state.configuration, (move,)))


def pass_through(core: Core, entity: int, paths: frozenset[str]) -> None:
    """Take one step out of the pass-through states that the entity has just entered."""
    state = core.states.get(entity) if core.alive(entity) else None
    if state is None:
        return
    edges = [
        edge
        for edge in state.configuration.by_priority
        if edge.source.path in paths
        and (edge.is_untriggered or edge.is_condition)
        and not edge.hold
    ]
    plan = select(state, edges, lambda edge: is_open(core, entity, edge))
    if plan and core.alive(entity):
        perform(core, entity, plan)
        done = (*plan.exits, *(edge.source for edge in plan.edges))
        if rest := paths.difference(node.path for node in done):
            core.queue.passing.append((entity, rest, core.queue.cause))


def finish(core: Core, entity: int, path: str) -> bool:
    """Offer `Done` to a state, if it is still finished. Returns True if it is a whole machine."""
    state = core.states.get(entity) if core.alive(entity) else None
    node = state.chart.by_path.get(path) if state else None
    if not (
        state and node in state.configuration.members and state.configuration.has_finished(node)
    ):
        return False
    event = Done(node.name)
    for edge in node.edges:
        if Done in edge.transition.events and _takes(core, entity, edge, event):
            if core.alive(entity):
                perform(core, entity, plan_for(state, edge), event)
            break
    return node.parent is None


def fire_timers(core: Core, entity: int) -> bool:
    """Fire the timers that are due and can fire together. Returns whether there were any."""
    state = core.states.get(entity)
    if state is None or state.next_due > core.tick:
        return False
    if state.configuration.buffers and _fire_buffered(core, state):
        return True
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


def _fire_buffered(core: Core, state: MachineState) -> bool:
    """Offer one event that has waited long enough, which comes before any plain timer."""
    entity, buffered = state.entity, state.buffered()
    for edge in filter(buffered.__contains__, state.configuration.by_priority):
        if due(core, entity, edge) <= core.tick:
            core.states.put(core.states[entity].with_buffered(edge, None))
            event = ANY_PACKER.unpack(buffered[edge])
            is_ready = edge in state.configuration.edges and holds(core, edge, entity, event)
            if is_ready and core.alive(entity):
                perform(core, entity, plan_for(state, edge), event)
            return True
    return False
