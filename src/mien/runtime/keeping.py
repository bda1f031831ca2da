"""Parking the entities that are kept for a state as it is left, and bringing them back."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from mien.chart.plan import Plan
from mien.codec import Packer, Refusal, no_collection
from mien.errors import MienError
from mien.machines import MachineState
from mien.runtime.core import Core
from mien.runtime.owners import Owner, has_left, is_kept
from mien.runtime.rooms import Batch, Group, RoomKey
from mien.runtime.sharing import Held, Place, pairs_in


class Handover(NamedTuple):
    """What a transition does to the entities that its entity owns. Making one changes nothing."""

    ending: list[int]
    #: Those that are not parked until the writes that are waiting for them are done.
    waiting: list[int]
    leaving: list[tuple[RoomKey, Batch, Held]]
    returning: list[tuple[RoomKey, Group]]


def prepare(core: Core, state: MachineState, plan: Plan) -> Handover:
    entity, handover = state.entity, Handover([], [], [], [])
    written = {command[1] for command in core.queue.writes}.union(core.queue.pending_parks)
    nodes = plan.exits
    if plan.detached:  # also those that are about to be parked for its other states
        nodes = tuple(node for node in state.chart.nodes if node.machine == plan.detached)
    for node, owned in core.owners.lasting_for(state, nodes):
        kept: list[int] = []
        for member, owner in sorted(owned.items()):
            if not owner.keep or plan.detached:
                handover.ending.append(member)
            elif node not in plan.after.members:
                is_written = written and not written.isdisjoint(_family(core, [member]))
                (handover.waiting if is_written else kept).append(member)
        if kept:
            with no_collection():
                group = _gather(core, entity, kept)
                batch = Batch(group, core.random)
            handover.leaving.append(((entity, node.path), batch, pairs_in(group.columns)))
    for node in plan.enters if entity in core.rooms.batches else ():
        if node.path in core.rooms.batches[entity]:
            with no_collection():
                group = core.rooms.unpack((entity, node.path), core.tick, core.random)
            handover.returning.append(((entity, node.path), group))
    return handover


def carry_out(core: Core, handover: Handover) -> None:
    core.queue.pending_despawns.extend(sorted(handover.ending))
    core.queue.pending_parks.extend(handover.waiting)
    for key, batch, originals in handover.leaving:
        _take_out(core, batch.owners)
        core.rooms.add(key, batch)
        core.sharing.note(Place(key[0], batch, is_room=True), originals)
    for key, group in handover.returning:
        core.rooms.remove(key)
        for state in group.states.values():
            core.states.add(state)
            if core.queue.ticking:  # no system has seen it in this tick
                core.just_entered[state.entity] = set(state.chart.by_path)
        core.queue.notifications.append(partial(setattr, core.queue, "restoring", True))
        core.store.bring_in(sorted(group.entities), group.columns)
        core.queue.notifications.append(partial(setattr, core.queue, "restoring", False))


def park(core: Core, entity: int) -> None:
    """One entity, if it is kept for a state that is not active."""
    if _room_for(core, entity):
        for member in reversed(_family(core, [entity])):  # some may be due in rooms of their own
            if key := _room_for(core, member):
                _park_in(core, key, member)


def _room_for(core: Core, entity: int) -> RoomKey | None:
    owner = core.store.components(entity).get(Owner) if core.alive(entity) else None
    state = core.states.get(owner.entity) if owner else None
    if owner and state and is_kept(owner, state) and has_left(owner, state):
        return owner.entity, state.chart.find(owner.state).path
    return None


def _park_in(core: Core, key: RoomKey, entity: int) -> None:
    group = _gather(core, key[0], [entity])
    for cls, column in group.columns.items():  # they are packed later, so try them now
        for member, component in column.items():
            try:
                Packer(cls).pack(component)
            except Refusal as refusal:
                raise refusal.explain("park", f" of entity {member}") from refusal.__cause__
    _take_out(core, group.entities)
    core.rooms.add_loose(key, group, core.random)
    core.sharing.note(Place(key[0], (key, core.tick), is_room=True), pairs_in(group.columns))


def _family(core: Core, roots: list[int]) -> list[int]:
    family, seen, owned = list(roots), set(roots), core.owners.owned
    for member in family:
        for other in owned.get(member, ()):
            if other not in seen:
                seen.add(other)
                family.append(other)
    return family


def _gather(core: Core, owner: int, roots: list[int]) -> Group:
    """These and all that they own, which must have no tie to any other entity."""
    group, family = Group(core.tick), sorted(_family(core, roots))
    members = set(family)
    if owner in members or core.resources in members:
        whom = "its own owner" if owner in members else "the world's resources"
        raise MienError(f"Cannot park entity {roots[0]}: {whom} would be parked with it.")
    for entity in family:
        state, components = core.states.get(entity), core.store.components(entity)
        for other in core.states.bound_with(entity):
            if other not in members and core.alive(other):
                raise MienError(
                    f"Cannot park entity {entity} without entity {other}, since one is bound as "
                    "the other's child. Give both the same Owner."
                )
        group.add(entity, components, state)
    return group


def _take_out(core: Core, entities: Iterable[int]) -> None:
    for entity in entities:
        core.store.delete(entity)
        if entity in core.states:
            core.states.delete(entity)
