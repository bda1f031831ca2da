"""Despawning, and clearing up after entities that were deleted straight from esper."""

from __future__ import annotations

from logging import DEBUG
from typing import TYPE_CHECKING

from mien.chart.events import Change
from mien.chart.machine import Machine, Start
from mien.chart.state import State
from mien.errors import MienError, log
from mien.machines import MachineState, StateTable
from mien.store import Patch
from mien.world.calls import call_on_exit
from mien.world.changes import tell
from mien.world.commands import Forget
from mien.world.rooms import Rooms

if TYPE_CHECKING:
    from mien.world.engine import Engine


def despawn(engine: Engine, entity: int, regardless: bool = False) -> None:
    """All exit hooks run before anything goes, so each can read its owner and its children.

    An error in the entity's own hooks keeps it, unless it has to go `regardless`.
    """
    if not engine.alive(entity):
        if engine.rooms.room_of(entity):  # it is out of the world, so it runs no hooks
            engine.rooms.despawn(entity, engine.tick, engine.random)
        return
    family, seen = [entity], {entity}
    for member in family:
        _leave_states(engine, member, strict=member == entity and not regardless)
        for owned in sorted(engine.owners.owned.get(member, ())):
            if owned not in seen and engine.alive(owned):
                seen.add(owned)
                family.append(owned)
    for member in family:
        delete(engine, member)


def _leave_states(engine: Engine, entity: int, strict: bool) -> None:
    state = engine.states.get(entity)
    if state is None:
        return
    for node in reversed(state.configuration.active):
        if node.on_exit:
            try:
                call_on_exit(engine, node.on_exit, entity, None, _change(engine, state))
            except Exception as error:
                if strict:
                    raise
                engine.queue.errors.append(error)
    if engine.observers or log.isEnabledFor(DEBUG):
        tell(engine, _change(engine, state))


def _change(engine: Engine, state: MachineState) -> Change:
    left = tuple(node.name for node in state.configuration.leaves)
    return Change(engine.tick, state.entity, left, (), "despawn", state.chart.names)


def delete(engine: Engine, entity: int) -> None:
    engine.store.delete(entity)
    if entity == engine.resources:
        engine.resources = None
    if entity not in engine.states:
        return
    state = engine.states.delete(entity)
    if entity in engine.rooms.batches:
        engine.rooms.end_rooms_of(entity)
    for name, host in state.children.items():
        if engine.store.exists(host):  # a bound child outlives its owner, without its components
            lent = tuple(cls for child, cls in state.configuration.live if child == name)
            engine.store.change(host, Patch(lent, ()))


def reconcile(engine: Engine) -> None:
    """Catch up after direct esper writes. A deleted entity has no components left for hooks."""
    exists, owned = engine.store.exists, engine.owners.owned
    orphans = (entity for owner in owned if not exists(owner) for entity in owned[owner])
    engine.queue.pending_despawns.extend(sorted(orphans))
    for entity in sorted(engine.states):
        if not exists(entity):
            engine.queue.writes.append((Forget(entity), None))
    if engine.resources and not exists(engine.resources):
        engine.resources = None
    for cls in (Machine, Start, State):
        for entity in sorted(engine.store.column(cls)):
            engine.store.change(entity, Patch((cls,), ()))
            engine.queue.errors.append(
                MienError(
                    f"Entity {entity} was given a machine or a state as a component, through "
                    "esper, where it would do nothing. Call world.attach(entity, machine), or "
                    "make the entity with world.spawn()."
                )
            )


def forget_all(engine: Engine) -> None:
    """`esper.clear_database` reuses ids, so a new entity must not get an old one's machine."""
    if engine.resources is not None:
        log.warning(
            "esper.clear_database() has deleted the world's resources too. "
            "To restart a game with them, use world.snapshot() and world.restore()."
        )
    engine.states, engine.rooms, engine.resources = StateTable((), engine.tick), Rooms(), None
    engine.reserved.clear()
    engine.queue.drop_commands()
