"""Parking the entities that are kept for a state as it is left, and bringing them back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from mien.chart.plan import Plan
from mien.codec import Packer, explaining, no_collection
from mien.errors import MienError
from mien.machines import MachineState
from mien.world.commands import Add, Spawn
from mien.world.owners import Owner, has_left, is_kept
from mien.world.rooms import Batch, Group, RoomKey
from mien.world.sharing import Held, Place, pairs_in

if TYPE_CHECKING:
    from mien.world.engine import Engine


class Handover(NamedTuple):
    """What a transition does to the entities that its entity owns. Making one changes nothing."""

    #: To be despawned.
    ending: list[int]
    #: Kept entities that a waiting command writes to. They are parked after it has run.
    waiting: list[int]
    leaving: list[tuple[RoomKey, Batch, Held]]
    returning: list[tuple[RoomKey, Group]]


def prepare(engine: Engine, state: MachineState, plan: Plan) -> Handover:
    entity, handover = state.entity, Handover([], [], [], [])
    written = {*engine.queue.pending_parks, *_named_in_writes(engine)}
    nodes = plan.exits
    if plan.detached:  # also those that are about to be parked for its other states
        nodes = tuple(node for node in state.chart.nodes if node.machine == plan.detached)
    for node, owned in engine.owners.lasting_for(state, nodes):
        kept: list[int] = []
        for member, owner in sorted(owned.items()):
            if not owner.keep or plan.detached:
                handover.ending.append(member)
            elif node not in plan.after.members:
                is_written = written and not written.isdisjoint(_family(engine, [member]))
                (handover.waiting if is_written else kept).append(member)
        if kept:
            with no_collection():
                group = _gather(engine, entity, kept)
                batch = Batch(group, engine.random)
            handover.leaving.append(((entity, node.path), batch, pairs_in(group.columns)))
    for node in plan.enters if entity in engine.rooms.batches else ():
        if node.path in engine.rooms.batches[entity]:
            with no_collection():
                group = engine.rooms.unpack((entity, node.path), engine.tick, engine.random)
            handover.returning.append(((entity, node.path), group))
    return handover


def _named_in_writes(engine: Engine) -> Iterator[int]:
    """The entities that waiting commands write to, or make the owner of something."""
    for command, _ in engine.queue.writes:
        yield command.entity
        match command:
            case Add(component=Owner() as owner):
                yield owner.entity
            case Spawn(components=components) if isinstance(found := components.get(Owner), Owner):
                yield found.entity


def carry_out(engine: Engine, handover: Handover) -> None:
    engine.queue.pending_despawns.extend(sorted(handover.ending))
    engine.queue.pending_parks.extend(handover.waiting)
    for key, batch, originals in handover.leaving:
        _take_out(engine, batch.owners)
        engine.rooms.add(key, batch)
        engine.sharing.note(Place(key[0], batch, is_room=True), originals)
    for key, group in handover.returning:
        engine.rooms.remove(key)
        for state in group.states.values():
            engine.states.add(state)
            if engine.queue.ticking:  # no system has seen it in this tick
                engine.just_entered[state.entity] = set(state.chart.by_path)
        engine.queue.notifications.append(partial(setattr, engine.queue, "restoring", True))
        engine.store.bring_in(sorted(group.entities), group.columns)
        engine.queue.notifications.append(partial(setattr, engine.queue, "restoring", False))


def check_owner_state(engine: Engine, entity: int, owner: Owner) -> None:
    """An entity has been given an Owner, who may have left its state while the write waited."""
    state = engine.live_state(owner.entity)
    if has_left(owner, state) and is_kept(owner, state):
        engine.queue.pending_parks.append(entity)
    elif has_left(owner, state) or not engine.alive(owner.entity):
        engine.queue.pending_despawns.append(entity)


def park(engine: Engine, entity: int) -> None:
    """Park an entity with all that it owns, if it is kept for a state that is not active."""
    if _room_for(engine, entity):
        for member in reversed(_family(engine, [entity])):  # some may be due in rooms of their own
            if key := _room_for(engine, member):
                _park_in(engine, key, member)


def _room_for(engine: Engine, entity: int) -> RoomKey | None:
    owner = engine.store.components(entity).get(Owner) if engine.alive(entity) else None
    state = engine.states.get(owner.entity) if owner else None
    if owner and state and is_kept(owner, state) and has_left(owner, state):
        return owner.entity, state.chart.find(owner.state).path
    return None


def _park_in(engine: Engine, key: RoomKey, entity: int) -> None:
    group = _gather(engine, key[0], [entity])
    for cls, column in group.columns.items():  # they are packed later, so try them now
        for member, component in column.items():
            with explaining("park", f" of entity {member}"):
                Packer(cls).pack(component)
    _take_out(engine, group.entities)
    engine.rooms.add_loose(key, group, engine.random)
    engine.sharing.note(Place(key[0], (key, engine.tick), is_room=True), pairs_in(group.columns))


def _family(engine: Engine, roots: list[int]) -> list[int]:
    family, seen, owned = list(roots), set(roots), engine.owners.owned
    for member in family:
        for other in owned.get(member, ()):
            if other not in seen:
                seen.add(other)
                family.append(other)
    return family


def _gather(engine: Engine, owner: int, roots: list[int]) -> Group:
    """The roots and all that they own. None may be bound as a child to an entity outside."""
    group, family = Group(engine.tick), sorted(_family(engine, roots))
    members = set(family)
    if owner in members or engine.resources in members:
        whom = "its own owner" if owner in members else "the world's resources"
        raise MienError(f"Cannot park entity {roots[0]}: {whom} would be parked with it.")
    for entity in family:
        state, components = engine.states.get(entity), engine.store.components(entity)
        for other in engine.states.bound_with(entity):
            if other not in members and engine.alive(other):
                raise MienError(
                    f"Cannot park entity {entity} without entity {other}, since one is bound as "
                    "the other's child. Give both the same Owner."
                )
        group.add(entity, components, state)
    return group


def _take_out(engine: Engine, entities: Iterable[int]) -> None:
    for entity in entities:
        engine.store.delete(entity)
        if entity in engine.states:
            engine.states.delete(entity)
