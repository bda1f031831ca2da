"""Parking the entities that are kept for a state as it is left, and bringing them back."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from mien.chart.plan import Plan
from mien.codec import Packer, explaining, no_collection
from mien.errors import MienError
from mien.machines import MachineState
from mien.world.data.commands import Add, Finish, Spawn
from mien.world.data.owners import Owner, has_left, is_kept
from mien.world.data.rooms import Batch, Group, RoomKey
from mien.world.data.sharing import Held, Place, pairs_in
from mien.world.data.world_data import WorldData


class Handover(NamedTuple):
    """What a transition does to the entities that its entity owns. Making one changes nothing."""

    #: To be despawned.
    ending: list[int]
    #: Kept entities that a waiting command changes. They are parked after it has run.
    waiting: list[int]
    leaving: list[tuple[RoomKey, Batch, Held]]
    returning: list[tuple[RoomKey, Group]]


def prepare(data: WorldData, state: MachineState, plan: Plan) -> Handover:
    entity, handover = state.entity, Handover([], [], [], [])
    written = {*data.queue.pending_parks, *_named_in_writes(data)}
    # Or a machine that has finished would never end.
    written.update(it.entity for it, _ in data.queue.follow_ups if isinstance(it, Finish))
    nodes = plan.exits
    if plan.detached:  # also those that are about to be parked for its other states
        nodes = tuple(node for node in state.chart.nodes if node.machine == plan.detached)
    for node, owned in data.owners.lasting_for(state, nodes):
        kept: list[int] = []
        for member, owner in sorted(owned.items()):
            if not owner.keep or plan.detached:
                handover.ending.append(member)
            elif node not in plan.after.members:
                is_written = written and not written.isdisjoint(_family(data, [member]))
                (handover.waiting if is_written else kept).append(member)
        if kept:
            with no_collection():
                group = _gather(data, entity, kept)
                batch = Batch(group, data.random)
            handover.leaving.append(((entity, node.path), batch, pairs_in(group.columns)))
    for node in plan.enters:
        if node.path in data.rooms.batches.get(entity, ()):
            with no_collection():
                group = data.rooms.unpack((entity, node.path), data.tick, data.random)
            handover.returning.append(((entity, node.path), group))
    return handover


def _named_in_writes(data: WorldData) -> Iterator[int]:
    """The entities that waiting commands write to, or make the owner of something."""
    for command, _ in data.queue.writes:
        yield command.entity
        match command:
            case Add(component=Owner() as owner):
                yield owner.entity
            case Spawn(components=components) if isinstance(found := components.get(Owner), Owner):
                yield found.entity


def carry_out(data: WorldData, handover: Handover) -> None:
    data.queue.pending_despawns.extend(sorted(handover.ending))
    data.queue.pending_parks.extend(handover.waiting)
    for key, batch, originals in handover.leaving:
        _take_out(data, batch.owners)
        data.rooms.add(key, batch)
        data.sharing.note(Place(key[0], batch, is_room=True), originals)
    for key, group in handover.returning:
        data.rooms.remove(key)
        for state in group.states.values():
            data.states.add(state)
            if data.queue.ticking:  # no system has seen it in this tick
                data.just_entered[state.entity] = set(state.chart.by_path)
        data.queue.notifications.append(partial(setattr, data.queue, "restoring", True))
        data.store.bring_in(sorted(group.entities), group.columns)
        data.queue.notifications.append(partial(setattr, data.queue, "restoring", False))


def park(data: WorldData, entity: int) -> None:
    """Park an entity with all that it owns, if it is kept for a state that is not active."""
    if _room_for(data, entity):
        for member in reversed(_family(data, [entity])):  # some may be due in rooms of their own
            if key := _room_for(data, member):
                _park_in(data, key, member)


def _room_for(data: WorldData, entity: int) -> RoomKey | None:
    owner = data.store.components(entity).get(Owner) if data.alive(entity) else None
    state = data.states.get(owner.entity) if owner else None
    if owner and state and is_kept(owner, state) and has_left(owner, state):
        return owner.entity, state.chart.find(owner.state).path
    return None


def _park_in(data: WorldData, key: RoomKey, entity: int) -> None:
    group = _gather(data, key[0], [entity])
    for cls, column in group.columns.items():  # they are packed later, so try them now
        for member, component in column.items():
            with explaining("park", f" of entity {member}"):
                Packer(cls).pack(component)
    _take_out(data, group.entities)
    data.rooms.add_loose(key, group, data.random)
    data.sharing.note(Place(key[0], (key, data.tick), is_room=True), pairs_in(group.columns))


def _family(data: WorldData, roots: list[int]) -> list[int]:
    family, seen, owned = list(roots), set(roots), data.owners.owned
    for member in family:
        for other in owned.get(member, ()):
            if other not in seen:
                seen.add(other)
                family.append(other)
    return family


def _gather(data: WorldData, owner: int, roots: list[int]) -> Group:
    """The roots and all that they own. None may be bound as a child to an entity outside."""
    group, family = Group(data.tick), sorted(_family(data, roots))
    members = set(family)
    if owner in members or data.resources in members:
        whom = "its own owner" if owner in members else "the world's resources"
        raise MienError(f"Cannot park entity {roots[0]}: {whom} would be parked with it.")
    for entity in family:
        state, components = data.states.get(entity), data.store.components(entity)
        for other in data.states.bound_with(entity):
            if other not in members and data.alive(other):
                raise MienError(
                    f"Cannot park entity {entity} without entity {other}, since one is bound as "
                    "the other's child. Give both the same Owner."
                )
        group.add(entity, components, state)
    return group


def _take_out(data: WorldData, entities: Iterable[int]) -> None:
    for entity in entities:
        data.store.delete(entity)
        if entity in data.states:
            data.states.delete(entity)
