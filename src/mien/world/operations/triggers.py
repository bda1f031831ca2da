"""From an event, a forced change, a timer or a pass-through to the plan that answers it."""

from collections.abc import Callable, Container, Sequence

from mien.chart.choice import choose, jump_to, resolve_targets
from mien.chart.events import Done
from mien.chart.graph import Edge, Goal
from mien.chart.plan import Plan
from mien.chart.state import Return, State
from mien.codec import ANY_PACKER, explaining
from mien.entity import Entity
from mien.errors import MienError
from mien.machines import MachineState
from mien.world.data.commands import PassThrough
from mien.world.data.world_data import WorldData
from mien.world.transitions.calls import due, holds
from mien.world.transitions.changes import note_ignored
from mien.world.transitions.transition import perform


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


def is_open(data: WorldData, entity: int, edge: Edge, event: object = None) -> bool:
    """Whether the edge's delay is over and its conditions are true."""
    on_time = edge.delay is None or due(data, entity, edge) <= data.tick
    return on_time and holds(data, edge, entity, event)


def is_outranked(data: WorldData, entity: int, edge: Edge) -> bool:
    """Whether an earlier `parent.to(child).when(f)` is still true, with `child` active."""
    members = data.states[entity].configuration.members
    return any(e.has_arrived(members) and holds(data, e, entity, None) for e in edge.yields_to)


def deliver(data: WorldData, entity: Entity, event: object) -> None:
    if (state := data.states.get(entity)) is not None and data.store.exists(entity):
        plan = state.configuration.plans.get(type(event)) or _answer(data, state, event)
        if plan is not None:
            return perform(data, entity, plan, event)
        buffers = state.configuration.buffers
        if buffers and data.states.get(entity, state).has_buffered_since(state):
            return None
    elif (real := data.resolve(entity)) != entity:  # here, so that other events pay nothing
        return deliver(data, real, event)
    note_ignored(data, entity, event)


def _answer(data: WorldData, state: MachineState, event: object) -> Plan | None:
    edges = state.configuration.listeners(type(event))
    if not edges:
        return None
    plan = select(state, edges, lambda edge: _takes(data, state.entity, edge, event))
    if plan and not any(edge.guarded or edge.returns for edge in edges):
        state.chart.keep(state.configuration, type(event), plan)
    return plan if data.alive(state.entity) else None


def _takes(data: WorldData, entity: int, edge: Edge, event: object) -> bool:
    """As `is_open`. A buffered transition keeps an event that is too soon for it."""
    if not edge.transition.buffers or due(data, entity, edge) <= data.tick:
        return is_open(data, entity, edge, event)
    # Only conditions that take the event are tried now. The rest wait until the delay is over.
    about_it = [c for c in edge.conditions if any(p.takes_any([type(event)]) for p in c.parameters)]
    if holds(data, edge, entity, event, about_it):
        with explaining("buffer", f" for entity {entity} at {edge}"):
            packed = ANY_PACKER.pack(event)
        data.states.put(data.states[entity].with_buffered(edge, packed))
    return False


def goal_of(data: WorldData, entity: int, target: State | str | Return) -> Goal:
    """Where a `change_state` leads, by name, since the entity's chart may change as it waits."""
    if not isinstance(target, Return):
        return ((data.find_state(entity, target).path, "plain"),)
    node = data.find_state(entity, target.state)
    if not (node.resumable if target.resumes else node.remembered or not node.children):
        raise MienError(
            f"Cannot change to {target.name}: nothing was kept of {node}, since no transition goes "
            f"back to it in that way. Write State({node.name!r}, ..., remember=True)."
        )
    how = "resume" if target.resumes else "deep" if target.deep else "shallow"
    return (node.path, how), *(goal_of(data, entity, target.default) if target.default else ())


def force(data: WorldData, entity: int, goal: Goal) -> None:
    state = data.live_state(entity)
    target = state.chart.target_of(goal) if state else None  # its machine may have been detached
    if state and target and target.node not in state.configuration.members:
        move = jump_to(target, state.configuration, state.recall)
        perform(data, entity, state.chart.plan(state.configuration, (move,)))


def pass_through(data: WorldData, entity: int, paths: frozenset[str]) -> None:
    """Take one step out of the pass-through states that the entity has just entered."""
    state = data.live_state(entity)
    if state is None:
        return
    edges = [
        edge
        for edge in state.configuration.by_priority
        if edge.source.path in paths
        and (edge.is_untriggered or edge.is_condition)
        and not edge.hold
    ]
    plan = select(state, edges, lambda edge: is_open(data, entity, edge))
    if plan and data.alive(entity):
        perform(data, entity, plan)
        done = (*plan.exits, *(edge.source for edge in plan.edges))
        if rest := paths.difference(node.path for node in done):
            data.queue.follow_ups.append((PassThrough(entity, rest), data.queue.cause))


def finish(data: WorldData, entity: int, path: str) -> bool:
    """Offer `Done` to a state, if it is still finished. Returns whether a machine has finished."""
    state = data.live_state(entity)
    node = state.chart.by_path.get(path) if state else None
    if not (
        state and node in state.configuration.members and state.configuration.has_finished(node)
    ):
        return False
    event = Done(node.name)
    for edge in node.edges:
        if Done in edge.transition.events and _takes(data, entity, edge, event):
            if data.alive(entity):
                perform(data, entity, plan_for(state, edge), event)
            break
    return node.parent is None


def fire_timers(data: WorldData, entity: int, machines: Container[str] | None = None) -> bool:
    """Fire the timers that are due and can fire together. Returns whether there were any.

    Given `machines`, the timers of the others wait, even if they are overdue.
    """
    state = data.states.get(entity)
    if state is None or state.next_due > data.tick:
        return False
    if state.configuration.buffers and _fire_buffered(data, state, machines):
        return True
    edges = []
    for edge in state.configuration.timers:
        if machines is not None and edge.source.machine not in machines:
            continue
        if (state.due(edge) or due(data, entity, edge)) <= data.tick:
            edges.append(edge)
    if not edges or not data.store.exists(entity) or entity not in data.states:
        return False
    plan = plan_for(state, edges[0]) if len(edges) == 1 else select(state, edges, lambda _: True)
    assert plan
    perform(data, entity, plan)
    return True


def _fire_buffered(data: WorldData, state: MachineState, machines: Container[str] | None) -> bool:
    """Offer one event that has waited long enough, which comes before any plain timer."""
    entity, buffered = state.entity, state.buffered()
    for edge in filter(buffered.__contains__, state.configuration.by_priority):
        if machines is not None and edge.source.machine not in machines:
            continue
        if due(data, entity, edge) <= data.tick:
            data.states.put(data.states[entity].with_buffered(edge, None))
            event = ANY_PACKER.unpack(buffered[edge])
            is_ready = edge in state.configuration.edges and holds(data, edge, entity, event)
            if is_ready and data.alive(entity):
                perform(data, entity, plan_for(state, edge), event)
            return True
    return False
