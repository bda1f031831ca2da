"""Despawning, and clearing up after entities that were deleted straight from esper."""

from logging import DEBUG

from mien.chart.events import Change
from mien.chart.machine import Machine, Start
from mien.chart.state import State
from mien.errors import MienError
from mien.machines import MachineState, StateTable
from mien.runtime.calls import call_on_exit
from mien.runtime.changes import log
from mien.runtime.core import Core
from mien.runtime.rooms import Rooms
from mien.store import Patch


def despawn(core: Core, entity: int, regardless: bool = False) -> None:
    """All exit hooks run before anything goes, so each can read its owner and its children.

    An error in the entity's own hooks keeps it, unless it has to go `regardless`.
    """
    if not core.alive(entity):
        if core.rooms.room_of(entity):  # it is out of the world, so it runs no hooks
            core.rooms.despawn(entity, core.tick, core.random)
        return
    family, seen = [entity], {entity}
    for member in family:
        _leave_states(core, member, strict=member == entity and not regardless)
        for owned in sorted(core.owners.owned.get(member, ())):
            if owned not in seen and core.alive(owned):
                seen.add(owned)
                family.append(owned)
    for member in family:
        delete(core, member)


def despawn_as_asked(core: Core, entity: int, _: None) -> None:
    core.queue.despawning.discard(entity)
    despawn(core, entity)


def _leave_states(core: Core, entity: int, strict: bool) -> None:
    state = core.states.get(entity)
    if state is None:
        return
    for node in reversed(state.configuration.active):
        if node.on_exit:
            try:
                call_on_exit(core, node.on_exit, entity, None, _change(core, state))
            except Exception as error:
                if strict:
                    raise
                core.queue.errors.append(error)
    if core.observers or log.isEnabledFor(DEBUG):
        core.tell(_change(core, state))


def _change(core: Core, state: MachineState) -> Change:
    left = tuple(node.name for node in state.configuration.leaves)
    return Change(core.tick, state.entity, left, (), "despawn", state.chart.names)


def delete(core: Core, entity: int, _: None = None) -> None:
    core.store.delete(entity)
    if entity == core.resources:
        core.resources = None
    if entity not in core.states:
        return
    state = core.states.delete(entity)
    if entity in core.rooms.batches:
        core.rooms.end_rooms_of(entity)
    for name, host in state.children.items():
        if core.store.exists(host):  # a bound child outlives its owner, without its components
            lent = tuple(cls for child, cls in state.configuration.live if child == name)
            core.store.change(host, Patch(lent, ()))


def reconcile(core: Core) -> None:
    """Catch up after direct esper writes. A deleted entity has no components left for hooks."""
    exists, owned = core.store.exists, core.owners.owned
    orphans = (entity for owner in owned if not exists(owner) for entity in owned[owner])
    core.queue.pending_despawns.extend(sorted(orphans))
    for entity in sorted(core.states):
        if not exists(entity):
            core.queue.writes.append((delete, entity, None, None))
    if core.resources and not exists(core.resources):
        core.resources = None
    for cls in (Machine, Start, State):
        for entity in sorted(core.store.column(cls)):
            core.store.change(entity, Patch((cls,), ()))
            core.queue.errors.append(
                MienError(
                    f"Entity {entity} was given a machine or a state as a component, through "
                    "esper, where it would do nothing. Call world.attach(entity, machine), or "
                    "make the entity with world.spawn()."
                )
            )


def forget_all(core: Core) -> None:
    """After `esper.clear_database`, whose new entities must inherit nothing with their ids."""
    if core.resources is not None:
        log.warning(
            "esper.clear_database() has deleted the world's resources too. "
            "To restart a game with them, use world.snapshot() and world.restore()."
        )
    core.states, core.rooms, core.resources = StateTable((), core.tick), Rooms(), None
    core.reserved.clear()
    core.queue.drop_commands()
