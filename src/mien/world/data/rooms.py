"""Parked entities. A room is all those that are kept for one state of one owner.

They are packed in batches that never change, so a snapshot shares them instead of copying them.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from mien.codec import PackedColumns
from mien.machines import MachineState
from mien.world.data.effects import Dated
from mien.world.data.owners import Owner

#: An owner, and the path of its state.
RoomKey = tuple[int, str]


@dataclass
class Group:
    """Some entities that are out of the store, as they were at one tick."""

    tick: int
    entities: list[int] = field(default_factory=list)
    columns: dict[type, dict[int, Any]] = field(default_factory=dict)
    states: dict[int, MachineState] = field(default_factory=dict)

    def add(self, entity: int, components: Mapping[type, Any], state: MachineState | None) -> None:
        self.entities.append(entity)
        for cls, component in components.items():
            self.columns.setdefault(cls, {})[entity] = component
        if state is not None:
            self.states[entity] = state

    def owners(self) -> dict[int, int]:
        """Each entity's owner."""
        return {entity: owner.entity for entity, owner in self.columns[Owner].items()}

    def extend(self, other: "Group") -> None:
        self.entities += other.entities
        self.states |= other.states
        for cls, column in other.columns.items():
            self.columns.setdefault(cls, {}).update(column)

    def discard(self, gone: Collection[int]) -> None:
        for entity in filter(gone.__contains__, self.entities):
            erase(entity, self.columns, self.states)
        self.entities = [entity for entity in self.entities if entity not in gone]


def erase(
    entity: int, columns: dict[type, dict[int, Any]], states: dict[int, MachineState]
) -> None:
    """Remove an entity's components, its machine state, and what it has lent to a bound child."""
    for column in columns.values():
        column.pop(entity, None)
    if state := states.pop(entity, None):
        for child, cls in state.configuration.live:
            columns.get(cls, {}).pop(state.host(child), None)


class Batch:
    """A group, packed."""

    def __init__(self, group: Group, random: Random) -> None:
        self._tick, self.states = group.tick, group.states
        self.charts = {state.chart for state in group.states.values()}
        self.owners = group.owners()
        self._columns = PackedColumns(group.columns, random, "park")
        self.size = self._columns.size() + 300 * len(self.owners)

    def unpack(self, tick: int, random: Random) -> Group:
        """New components and machine states, whose clocks have stood still until `tick`."""
        columns, away = self._columns.unpack(random), tick - self._tick
        states = {entity: state.later_by(away) for entity, state in self.states.items()}
        for column in (column for cls, column in columns.items() if issubclass(cls, Dated)):
            for entity, dated in column.items():
                if dated.since is not None:
                    column[entity] = replace(dated, since=dated.since + away)
        return Group(tick, list(self.owners), columns, states)


class Rooms:
    def __init__(self) -> None:
        #: By owner, and then by the path of its state.
        self.batches: dict[int, dict[str, tuple[Batch, ...]]] = {}
        #: Entities that have been despawned, but are still in a batch.
        self.gone: set[int] = set()
        #: Entities parked one at a time since the last tick. They are packed together later, which
        #: is quicker, and keeps an object that two of them share as one.
        self.loose: dict[RoomKey, Group] = {}
        #: By parked entity: its room, and the parked entities that it owns. Built on first use.
        self._index: tuple[dict[int, RoomKey], dict[int, list[int]]] | None = None

    def copy(self, random: Random) -> "Rooms":
        self.pack_loose(random)
        copy = Rooms()
        copy.batches = {owner: dict(rooms) for owner, rooms in self.batches.items()}
        copy.gone = set(self.gone)
        return copy

    def all_batches(self) -> Iterator[Batch]:
        return (b for rooms in self.batches.values() for room in rooms.values() for b in room)

    def add(self, key: RoomKey, batch: Batch) -> None:
        rooms = self.batches.setdefault(key[0], {})
        rooms[key[1]] = (*rooms.get(key[1], ()), batch)
        self._add_to_index(key, batch.owners)

    def add_loose(self, key: RoomKey, group: Group, random: Random) -> None:
        if key in self.loose and self.loose[key].tick != group.tick:
            self.pack_loose(random)
        self.batches.setdefault(key[0], {}).setdefault(key[1], ())
        self.loose.setdefault(key, Group(group.tick)).extend(group)
        self._add_to_index(key, group.owners())

    def pack_loose(self, random: Random) -> None:
        for (owner, path), group in tuple(self.loose.items()):
            self.batches[owner][path] += (Batch(group, random),)
            del self.loose[owner, path]

    def unpack(self, key: RoomKey, tick: int, random: Random) -> Group:
        """A copy of all that is in a room."""
        self.pack_loose(random)
        group = Group(tick)
        for batch in self.batches[key[0]][key[1]]:
            group.extend(batch.unpack(tick, random))
        if self.gone:
            group.discard(self.gone)
        return group

    def remove(self, key: RoomKey) -> list[int]:
        """Empty a room. Returns the entities that were in it."""
        owner, path = key
        members = [entity for batch in self.batches[owner].pop(path) for entity in batch.owners]
        if key in self.loose:
            members += self.loose.pop(key).entities
        if not self.batches[owner]:
            del self.batches[owner]
        self.gone.difference_update(members)
        for table in self._index or ():
            for entity in members:
                table.pop(entity, None)
        return members

    def count(self, key: RoomKey) -> int:
        lists: list[Collection[int]] = [batch.owners for batch in self.batches[key[0]][key[1]]]
        if key in self.loose:
            lists.append(self.loose[key].entities)
        return sum(len(each) - len(self.gone.intersection(each)) for each in lists)

    def room_of(self, entity: int) -> RoomKey | None:
        return self._indexed()[0].get(entity) if self.batches and entity not in self.gone else None

    def end_rooms_of(self, owner: int, paths: Iterable[str] | None = None) -> None:
        """Destroy an owner's rooms, and any rooms that their members own in turn."""
        keys = [(owner, path) for path in (self.batches[owner] if paths is None else paths)]
        for key in keys:
            for member in self.remove(key):
                keys += ((member, path) for path in self.batches.get(member, ()))

    def despawn(self, entity: int, tick: int, random: Random) -> None:
        """Destroy a parked entity, and all that it owns."""
        rooms, owned = self._indexed()
        family = [entity]
        for member in family:
            if member in self.batches:
                self.end_rooms_of(member)
            family += (e for e in owned.pop(member, ()) if rooms.get(e) == rooms[entity])
        self.gone.update(family)
        if 2 * len(self.gone) > len(rooms):  # over half are gone, so repack without them
            for key in sorted({rooms[member] for member in self.gone}):
                group = self.unpack(key, tick, random)
                self.remove(key)
                if group.entities:
                    self.add(key, Batch(group, random))

    def _indexed(self) -> tuple[dict[int, RoomKey], dict[int, list[int]]]:
        if self._index is None:
            self._index = {}, {}
            for owner, rooms in self.batches.items():
                for path, batches in rooms.items():
                    for batch in batches:
                        self._add_to_index((owner, path), batch.owners)
            for key, group in self.loose.items():
                self._add_to_index(key, group.owners())
        return self._index

    def _add_to_index(self, key: RoomKey, owners: Mapping[int, int]) -> None:
        if self._index is not None:
            rooms, owned = self._index
            for entity, owner in owners.items():
                rooms[entity] = key
                if owner != key[0]:
                    owned.setdefault(owner, []).append(entity)
