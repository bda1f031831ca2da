"""Reads and writes one esper world, and keeps the indexes over it right."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import esper
from esper import add_component, entity_exists, get_component, try_remove_component

from mien.entity import Entity
from mien.store.handle import WorldHandle
from mien.store.indexes import Entities, Identities, Index, Patch, Table, Update
from mien.store.query import QuerySignature

MAX_CACHED = 4096
_NOTHING: Mapping[type, Any] = {}

#: The worlds whose systems are running: a system of one may be stepping the next.
_running: list[WorldHandle] = []


class _Token:
    """No entity has one. esper returns the same empty list for it until anything is written.

    esper announces no changes, so that list is how a store notices a write that it did not make.
    """


class Store:
    """esper has one current world, in globals. Each method here first makes its own current."""

    def __init__(self, adopt: bool) -> None:
        self.handle = WorldHandle(adopt)
        # Only ever read. esper has no public way to tell a component's `type_alias`.
        self._entities: Entities = esper._entities  # noqa: SLF001
        self._tables: dict[QuerySignature, Table] = {}
        self._identities: dict[type, Identities] = {}
        self._set_indexes(())
        self._token: object = get_component(_Token)
        #: Whether someone has written to esper directly since the indexes were built.
        self._stale = adopt

    def close(self) -> None:
        self.handle.close()
        self._entities, self._tables, self._identities, self._token = {}, {}, {}, None
        self._set_indexes(())

    def run(self, step: Callable[[], None], times: int) -> None:
        """Lets a game's processors call esper. One that steps another world goes on in its own."""
        self.handle.enter()
        depth = len(_running)
        try:
            _running.append(self.handle)
            for _ in range(times):
                step()
        finally:
            del _running[depth:]
            if _running:
                _running[-1].enter()

    def exists(self, entity: int) -> bool:
        if esper.current_world != self.handle.name:
            self.handle.enter()
        return entity_exists(entity)

    def components(self, entity: int) -> Mapping[type, Any]:
        """An entity's live components, by the type that each is filed under."""
        if esper.current_world != self.handle.name:
            self.handle.enter()
        return self._entities.get(entity, _NOTHING)

    def columns(self) -> tuple[list[int], dict[type, dict[int, Any]]]:
        """Every entity, and each type's components by entity, all in ascending id."""
        self._notice()
        entities = sorted(esper.get_entities())
        columns: defaultdict[type, dict[int, Any]] = defaultdict(dict)
        for entity in entities:
            for cls, component in self._entities[entity].items():
                columns[cls][entity] = component
        return entities, dict(columns)

    def next_id(self) -> int:
        self._notice()
        upcoming = _swap_counter(1)
        _swap_counter(upcoming)
        return upcoming

    def table(self, signature: QuerySignature) -> Table:
        """The live rows of a query. Call `sync` first."""
        if signature not in self._tables:
            self._notice()
            self._tables[signature] = Table(signature, self._entities)
            self._set_indexes((*self._indexes, self._tables[signature]))
        return self._tables[signature]

    def is_live(self, value: object) -> bool:
        """Whether this very object is some entity's component."""
        cls = type(value)
        self._notice()
        if self._stale:
            return any(component is value for _, component in get_component(cls))
        if cls not in self._identities:
            self._identities[cls] = Identities(cls)
            self.subscribe(self._identities[cls])
        return value in self._identities[cls]

    def subscribe(self, index: Index) -> None:
        """Build an index, and keep it up to date from now on."""
        self._notice()
        self._set_indexes((*self._indexes, index))
        index.rebuild()

    def unsubscribe(self, index: Index) -> None:
        self._set_indexes(tuple(other for other in self._indexes if other is not index))

    def sync(self) -> bool:
        """Catch up with direct esper writes, deferred deletions too. True if there were any."""
        self.handle.enter()
        esper.clear_dead_entities()
        self._notice()
        if not self._stale:
            return False
        for index in self._indexes:
            index.rebuild()
        self._stale = False
        return True

    def create(self) -> Entity:
        """An entity with no components. No index has it until it is first changed."""
        self._notice()
        entity = esper.create_entity()
        self._token = get_component(_Token)
        return Entity(entity)

    def change(self, entity: int, patch: Patch, components: Iterable[object] = ()) -> None:
        """Take the patch's removed types from a living entity, and add or replace `components`."""
        if esper.current_world != self.handle.name or get_component(_Token) is not self._token:
            self._notice()
        for cls in patch.removed:
            try_remove_component(entity, cls)
        for component in components:
            add_component(entity, component)
        self._token = get_component(_Token)
        for update in self._updates(patch):
            update(entity)

    def delete(self, entity: int) -> None:
        self._notice()
        types = tuple(self.components(entity))
        if entity_exists(entity):
            esper.delete_entity(entity, immediate=True)
        self._token = get_component(_Token)
        for index in self._holders(*types):
            index.drop(entity)

    def replace_all(
        self,
        entities: Sequence[int],
        columns: Mapping[type, Mapping[int, Any]],
        next_id: int,
    ) -> None:
        """Make the world hold just these entities, given in ascending order, and components."""
        self._notice()
        esper.clear_database()
        held: dict[int, list[Any]] = {entity: [] for entity in entities}
        aliased = []
        for cls, column in columns.items():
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
        self.sync()

    def _find_updates(self, patch: Patch) -> list[Update]:
        return [update for index in self._indexes if (update := index.update_for(patch))]

    def _find_holders(self, *types: type) -> list[Index]:
        return [index for index in self._indexes if index.required.issubset(types)]

    def _notice(self) -> None:
        """Make this world current, and see if it has been written to directly."""
        if esper.current_world != self.handle.name:
            self.handle.enter()
        if (token := get_component(_Token)) is not self._token:
            self._token, self._stale = token, True

    def _set_indexes(self, indexes: tuple[Index, ...]) -> None:
        self._indexes = indexes
        #: Which indexes to tell of each kind of write, and of deleting an entity with some types.
        self._updates = lru_cache(MAX_CACHED)(self._find_updates)
        self._holders = lru_cache(MAX_CACHED)(self._find_holders)


def _swap_counter(upcoming: int) -> int:
    """Set the next entity id, and return what it was."""
    # esper has no public way to do either.
    previous, esper._entity_count = next(esper._entity_count), count(upcoming)  # noqa: SLF001
    return previous
