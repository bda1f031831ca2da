"""From an event, a forced change, a timer or a pass-through to the plan that answers it."""

from collections.abc import Callable, Sequence

from mien.chart.choice import aim, choose
from mien.chart.graph import Edge, Node
from mien.chart.plan import Move, Plan
from mien.runtime.agent import Agent
from mien.runtime.calls import due, holds
from mien.runtime.core import Core
from mien.runtime.swap import perform


def select(agent: Agent, edges: Sequence[Edge], enabled: Callable[[Edge], bool]) -> Plan | None:
    now = agent.now
    if len(edges) == 1 or len(now.leaves) == 1:  # at most one can fire, so the first wins
        for edge in edges:
            if enabled(edge):
                return plan_for(agent, edge)
        return None
    moves = choose(now, edges, enabled, agent.left)
    return agent.chart.plan(now, moves) if moves else None


def plan_for(agent: Agent, edge: Edge) -> Plan:
    now = agent.now
    plan: Plan | None = now.plans.get(edge)
    if plan is None:
        plan = agent.chart.plan(now, (aim(edge, now, agent.left),))
        if not edge.returns:
            agent.chart.keep(now, edge, plan)
    return plan


def is_open(core: Core, agent: Agent, edge: Edge, event: object = None) -> bool:
    """Whether the edge's delay is over and its conditions are true."""
    on_time = edge.delay is None or due(core, agent, edge) <= core.tick
    return on_time and holds(core, edge, agent.entity, event)


def deliver(core: Core, entity: int, event: object) -> None:
    agent = core.agents.get(entity)
    if core.store.exists(entity) and agent is not None:
        plan = agent.now.plans.get(type(event)) or _answer(core, agent, event)
        if plan is not None:
            perform(core, agent, plan, event)


def _answer(core: Core, agent: Agent, event: object) -> Plan | None:
    edges = agent.now.listeners(type(event))
    if not edges:
        return None
    plan = select(agent, edges, lambda edge: is_open(core, agent, edge, event))
    if plan and not any(edge.guarded or edge.returns for edge in edges):
        agent.chart.keep(agent.now, type(event), plan)
    return plan if core.alive(agent.entity) else None


def force(core: Core, entity: int, target: Node) -> None:
    agent = core.agents.get(entity)
    if agent and core.alive(entity) and target not in agent.now.members:
        move = Move(None, agent.now.anchor(target), (target,))
        perform(core, agent, agent.chart.plan(agent.now, (move,)))


def pass_through(core: Core, agent: Agent, states: frozenset[Node]) -> None:
    """Take one step out of the pass-through states that the agent has just entered."""
    edges = [
        edge
        for edge in agent.now.edges
        if edge.source in states and (edge.is_untriggered or edge.is_condition) and not edge.hold
    ]
    if not core.alive(agent.entity):
        return
    plan = select(agent, edges, lambda edge: is_open(core, agent, edge))
    if plan and core.alive(agent.entity):
        perform(core, agent, plan)
        if rest := states.difference(plan.exits, (edge.source for edge in plan.edges)):
            core.agenda.passing.append((agent, rest, core.agenda.cause))


def ring(core: Core, agent: Agent) -> bool:
    """Fire the timers that are due and can fire together. Returns whether there were any."""
    edges = []
    for edge in agent.now.timers:
        if agent.clock[edge.due_cell] <= core.tick and due(core, agent, edge) <= core.tick:
            edges.append(edge)
    if not edges or not core.store.exists(agent.entity):
        return False
    plan = plan_for(agent, edges[0]) if len(edges) == 1 else select(agent, edges, lambda _: True)
    assert plan
    perform(core, agent, plan)
    return True
