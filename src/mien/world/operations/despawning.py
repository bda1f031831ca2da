"""Despawning, and clearing up after entities that were deleted straight from esper."""

from logging import DEBUG

from mien.chart.events import Change
from mien.chart.machine import Machine, Start
from mien.chart.state import State
from mien.errors import MienError, log
from mien.machines import MachineState, StateTable
from mien.store import Patch
from mien.world.data.commands import Forget
from mien.world.data.rooms import Rooms
from mien.world.data.world_data import WorldData
from mien.world.transitions.calls import call_on_exit
from mien.world.transitions.changes import tell


def despawn(data: WorldData, entity: int, regardless: bool = False) -> None:
    """All exit hooks run before anything goes, so each can read its owner and its children.

    An error in the entity's own hooks keeps it, unless it has to go `regardless`.
    """
    if not data.alive(entity):
        if data.rooms.room_of(entity):  # it is out of the world, so it runs no hooks
            data.rooms.despawn(entity, data.tick, data.random)
        return
    if entity not in data.states and entity not in data.owners.owned:  # as a label or a spark
        return delete(data, entity)
    family, seen = [entity], {entity}
    for member in family:
        _leave_states(data, member, strict=member == entity and not regardless)
        for owned in sorted(data.owners.owned.get(member, ())):
            if owned not in seen and data.alive(owned):
                seen.add(owned)
                family.append(owned)
    for member in family:
        delete(data, member)


def _leave_states(data: WorldData, entity: int, strict: bool) -> None:
    state = data.states.get(entity)
    if state is None:
        return
    for node in reversed(state.configuration.active):
        if node.on_exit:
            try:
                call_on_exit(data, node.on_exit, entity, None, _change(data, state))
            except Exception as error:
                if strict:
                    raise
                data.queue.errors.append(error)
    if data.observers or log.isEnabledFor(DEBUG):
        tell(data, _change(data, state))


def _change(data: WorldData, state: MachineState) -> Change:
    left = tuple(node.name for node in state.configuration.leaves)
    return Change(data.tick, state.entity, left, (), "despawn", state.chart.names)


def delete(data: WorldData, entity: int) -> None:
    data.store.delete(entity)
    if entity == data.resources:
        data.resources = None
    if entity not in data.states:
        return
    state = data.states.delete(entity)
    if entity in data.rooms.batches:
        data.rooms.end_rooms_of(entity)
    for name, host in state.children.items():
        if data.store.exists(host):  # a bound child outlives its owner, without its components
            lent = tuple(cls for child, cls in state.configuration.live if child == name)
            data.store.change(host, Patch(lent, ()))


def reconcile(data: WorldData) -> None:
    """Catch up after direct esper writes. A deleted entity has no components left for hooks."""
    exists, owned = data.store.exists, data.owners.owned
    orphans = (entity for owner in owned if not exists(owner) for entity in owned[owner])
    data.queue.pending_despawns.extend(sorted(orphans))
    for entity in sorted(data.states):
        if not exists(entity):
            data.queue.writes.append((Forget(entity), None))
    if data.resources and not exists(data.resources):
        data.resources = None
    for cls in (Machine, Start, State):
        for entity in sorted(data.store.column(cls)):
            data.store.change(entity, Patch((cls,), ()))
            data.queue.errors.append(
                MienError(
                    f"Entity {entity} was given a machine or a state as a component, through "
                    "esper, where it would do nothing. Call world.attach(entity, machine), or "
                    "make the entity with world.spawn()."
                )
            )


def forget_all(data: WorldData) -> None:
    """`esper.clear_database` reuses ids, so a new entity must not get an old one's machine."""
    if data.resources is not None:
        log.warning(
            "esper.clear_database() has deleted the world's resources too. "
            "To restart a game with them, use world.snapshot() and world.restore()."
        )
    data.states, data.rooms, data.resources = StateTable((), data.tick), Rooms(), None
    data.reserved.clear()
    data.queue.drop_commands()
