"""Despawning, and clearing up after entities that were deleted straight from esper."""

from mien.runtime.calls import call
from mien.runtime.changes import Change
from mien.runtime.core import Core
from mien.runtime.ownership import reindex_owners, unindex_owner
from mien.store import exists


def despawn(core: Core, entity: int, regardless: bool = False) -> None:
    """All exit hooks run before anything goes, so each can read its owner and its children.

    An error in the entity's own hooks keeps it, unless it has to go `regardless`.
    """
    if not core.alive(entity):
        return
    family, seen = [entity], {entity}
    for member in family:
        _leave_states(core, member, strict=member == entity and not regardless)
        for owned in sorted(core.owned.get(member, ())):
            if owned not in seen and core.alive(owned):
                seen.add(owned)
                family.append(owned)
    for member in family:
        bury(core, member)


def _leave_states(core: Core, entity: int, strict: bool) -> None:
    agent = core.agents.get(entity)
    if agent is None:
        return
    for node in reversed(agent.now.active):
        if node.on_exit:
            try:
                call(core, node.on_exit, entity, None, f"its despawn from {node}")
            except Exception as error:
                if strict:
                    raise
                core.agenda.fail(error)
    if core.logging or core.observers:
        left = tuple(node.name for node in agent.now.leaves)
        core.tell(Change(core.tick, agent.entity, left, (), "despawn", agent.chart.names))


def bury(core: Core, entity: int, _: None = None) -> None:
    core.store.activate()
    unindex_owner(core, entity)
    core.owned.pop(entity, None)
    core.guests.pop(entity, None)
    core.store.delete(entity)
    if entity == core.resources:
        core.resources = None
    agent = core.agents.pop(entity, None)
    if agent is None:
        return
    core.calendar.cancel(agent)
    if core.ticking:
        core.dirty.add(entity)
    else:
        core.dirty.discard(entity)
        core.watched.put_all(entity, [])
    for name, host in agent.children.items():
        if exists(host):  # a bound child outlives its owner, without the owner's components
            lent = tuple(cls for child, cls in agent.now.live if child == name)
            core.store.change(host, core.store.patch(lent, ()), ())
            core.guests[host].remove((agent, name))
            if not core.guests[host]:
                del core.guests[host]
            if host in core.agents:
                core.dirty.add(host)


def reconcile(core: Core) -> None:
    """Catch up after direct esper writes. A deleted entity has no components left for hooks."""
    for entity in sorted({*core.agents, *core.guests}):
        if not exists(entity):
            core.agenda.writes.append((bury, entity, None, None))
    core.dirty.update(core.agents)
    reindex_owners(core)
