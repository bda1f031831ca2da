"""Writes to one esper world, keeping the indexes over it right."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import esper
from esper import add_component, entity_exists, get_component, try_remove_component

from mien.entity import Entity
from mien.store.indexes import Identities, Journal, Table
from mien.store.lease import Lease
from mien.store.query import Shape

MAX_PATCHES = 4096


class _Token:
    """No entity has one. esper returns the same empty list for it until anything is written."""


class Patch:
    """A change of component types, and the indexes that it affects."""

    __slots__ = ("added", "indexes", "removed", "updates")

    def __init__(self, removed: Iterable[type], added: Iterable[type]) -> None:
        self.added = frozenset(added)
        self.removed = tuple(cls for cls in removed if cls not in self.added)
        self.indexes: object = None
        self.updates: tuple[Callable[[int], None], ...] = ()


class Store:
    def __init__(self, adopt: bool) -> None:
        self.lease = Lease(adopt)
        self._tables: dict[Shape, Table] = {}
        self._identities: dict[type, Identities] = {}
        self._indexes: tuple[Table | Identities | Journal, ...] = ()
        self._patches: dict[object, Patch] = {}
        self._token: object = get_component(_Token)
        self._stale = False
        #: Counts the times that someone wrote to esper directly.
        self.foreign_writes = int(adopt)

    def activate(self) -> None:
        if esper.current_world != self.lease.name:
            self.lease.enter()

    def exists(self, entity: int) -> bool:
        """Also makes this world current."""
        if esper.current_world != self.lease.name:
            self.lease.enter()
        return entity_exists(entity)

    def close(self) -> None:
        self.lease.end()
        self._tables, self._identities, self._indexes, self._token = {}, {}, (), None

    def sync(self) -> None:
        """Catch up with direct esper writes, deferred deletions included."""
        self.activate()
        esper.clear_dead_entities()
        self._notice()
        if self._stale:
            self._stale = False
            for index in self._indexes:
                index.rebuild()

    def table(self, shape: Shape) -> Table:
        """The live rows for a shape. Call `sync` first."""
        if shape not in self._tables:
            self._tables[shape] = Table(shape)
            self._indexes += (self._tables[shape],)
        return self._tables[shape]

    def journal(self, shape: Shape) -> Journal:
        journal = Journal(shape)
        self._indexes += (journal,)
        return journal

    def forget(self, journal: Journal) -> None:
        self._indexes = tuple(index for index in self._indexes if index is not journal)

    def is_live(self, value: object) -> bool:
        """Whether this very object is some entity's component."""
        cls = type(value)
        self._notice()
        if self._stale:
            return any(component is value for _, component in get_component(cls))
        if cls not in self._identities:
            self._identities[cls] = Identities(cls)
            self._indexes += (self._identities[cls],)
        return value in self._identities[cls]

    def create(self) -> Entity:
        """An entity with no components. No index has it until it is first changed."""
        self._notice()
        entity = esper.create_entity()
        self._token = get_component(_Token)
        return Entity(entity)

    def patch(self, removed: tuple[type, ...], added: tuple[type, ...]) -> Patch:
        if (removed, added) not in self._patches:
            if len(self._patches) >= MAX_PATCHES:
                self._patches.clear()
            self._patches[removed, added] = Patch(removed, added)
        return self._patches[removed, added]

    def change(self, entity: int, patch: Patch, components: Iterable[object]) -> None:
        """Remove the patch's types from a living entity, and add or replace `components`."""
        if get_component(_Token) is not self._token:
            self._notice()
        for cls in patch.removed:
            try_remove_component(entity, cls)
        for component in components:
            add_component(entity, component)
        self._token = get_component(_Token)
        if patch.indexes is not self._indexes:
            self._aim(patch)
        for update in patch.updates:
            update(entity)

    def delete(self, entity: int) -> None:
        self._notice()
        if esper.entity_exists(entity):
            esper.delete_entity(entity, immediate=True)
        self._token = get_component(_Token)
        for index in self._indexes:
            index.drop(entity)

    def entities(self) -> list[int]:
        return sorted(esper.get_entities())

    def column(self, cls: type) -> dict[int, Any]:
        return dict(get_component(cls))

    def next_id(self) -> int:
        upcoming = _swap_counter(1)
        _swap_counter(upcoming)
        return upcoming

    def replace_all(
        self,
        entities: Sequence[int],
        columns: Iterable[tuple[type, Mapping[int, Any]]],
        next_id: int,
    ) -> None:
        """Make the world hold just these entities, given in ascending order, and components."""
        self.activate()
        esper.clear_database()
        held: dict[int, list[Any]] = {entity: [] for entity in entities}
        aliased = []
        for cls, column in columns:
            for entity, component in column.items():
                if type(component) is cls:
                    held[entity].append(component)
                else:
                    aliased.append((entity, component, cls))
        expected = 0
        for entity, components in held.items():
            if entity != expected:
                _swap_counter(entity)
            expected = esper.create_entity(*components) + 1
        for entity, component, cls in aliased:
            add_component(entity, component, cls)
        _swap_counter(next_id)
        self._token, self._stale = get_component(_Token), True
        self.sync()

    def _notice(self) -> None:
        self.activate()
        if (token := get_component(_Token)) is not self._token:
            self._token, self._stale = token, True
            self.foreign_writes += 1

    def _aim(self, patch: Patch) -> None:
        touched = patch.added.union(patch.removed)
        updates: list[Callable[[int], None]] = []
        for index in self._indexes:
            columns, required, excluded = index.shape
            if required.intersection(patch.removed) or excluded & patch.added:
                updates.append(index.drop)
            elif not required or touched.intersection((*columns, *excluded)):
                updates.append(index.refresh)
        patch.indexes, patch.updates = self._indexes, tuple(updates)


def _swap_counter(upcoming: int) -> int:
    """Set the next entity id, and return what it was. esper has no public way to do either."""
    previous = next(esper._entity_count)
    esper._entity_count = count(upcoming)
    return previous
