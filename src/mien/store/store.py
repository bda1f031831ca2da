"""Reads and writes one esper world, and keeps the indexes over it right."""

from collections.abc import Callable, Iterable, KeysView, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, TypeVar

import esper
from esper import add_component, entity_exists, get_component

from mien.entity import Entity
from mien.store.handle import WorldHandle
from mien.store.indexes import Database, Index, Patch, Table, Tracker, Update
from mien.store.query import QuerySignature

T = TypeVar("T")

MAX_CACHED = 4096
_NOTHING: Mapping[type, Any] = {}


class _Token:
    """No entity has one. esper returns the same empty list for it until anything is written.

    esper announces no changes, so that list is how a store notices a write that it did not make.
    """


class Store:
    """esper's functions act on its current world, so a method that calls them does so in `visit`.

    A method on a hot path first checks the token, and skips `visit` if nothing has changed.
    """

    def __init__(self, adopt: bool) -> None:
        self.handle = WorldHandle(adopt)
        #: Called after the game calls `esper.clear_database`, which gives old ids to new entities.
        self.on_cleared: Callable[[], object] = lambda: None
        self._tables: dict[QuerySignature, Table] = {}
        self._set_indexes(())
        #: Whether someone has written to esper directly since the indexes were built.
        self._stale = adopt
        #: The entities that `esper.delete_entity` has marked, and the indexes have let go of.
        self._dropped: set[int] = set()
        #: Whether `bring_in` has left `by_entity` out of id order.
        self._is_shuffled = False
        #: The token as `reorder` left it.
        self._reordered: object = None
        self.handle.visit(self._attach)

    def _attach(self) -> None:
        # esper has no public way to tell a component's `type_alias`, to list the entities that it
        # is yet to delete, or to reach its sets. Each of these lasts as long as its world.
        # Any release of esper may change its private names, here and in `processors.py`. The bound
        # on esper in pyproject.toml is for them: check each one before raising it.
        #: To read only. `components` also takes an entity that is gone.
        self.by_entity: dict[int, dict[type, Any]] = esper._entities
        self._by_type: dict[type, set[int]] = esper._components
        self._dead: set[int] = esper._dead_entities
        self._caches: Any = esper._get_component_cache, esper._get_components_cache
        self._token: object = get_component(_Token)
        self._set_next_id(None)

    def close(self) -> None:
        self.handle.close()
        self.by_entity, self._by_type, self._tables = {}, {}, {}
        self._token = self._caches = None
        self._counter = count()  # so that `is_current` is false from now on
        self._set_indexes(())

    def is_current(self) -> bool:
        """Whether esper's functions go to this world, and its ids still mean what they did."""
        # Each world has its own counter, and `clear_database` makes a new one.
        return esper._entity_count is self._counter

    def visit(self, work: Callable[..., T], *arguments: Any) -> T:
        """Do some work that may call esper, itself or through the game's functions."""
        result: T = self.handle.visit(self._notice_writes_then, work, arguments)
        return result

    def reclaim(self) -> None:
        if not self.is_current():
            self.handle.reclaim()
            self.visit(lambda: None)  # which notices `esper.clear_database`

    def exists(self, entity: int) -> bool:
        if esper._entity_count is not self._counter:  # `is_current`, inlined
            return self.visit(entity_exists, entity)
        return entity in self.by_entity and entity not in self._dead

    def components(self, entity: int) -> Mapping[type, Any]:
        """An entity's live components, by the type that each is filed under."""
        return self.by_entity.get(entity, _NOTHING)

    def living(self, entity: int) -> Mapping[type, Any]:
        """As `components`, but with none for an entity that does not `exist`."""
        if esper._entity_count is not self._counter or self._dead:
            return self.components(entity) if self.exists(entity) else _NOTHING
        return self.by_entity.get(entity, _NOTHING)

    def entities(self) -> set[int]:
        return self.by_entity.keys() - self._dead

    def kinds(self) -> KeysView[type]:
        """The classes that some entity has. It is a live view."""
        return self._by_type.keys()

    def has_both(self, one: type, other: type) -> bool:
        """Whether some entity does. Unlike a query, it leaves no table to keep up to date."""
        return not self._by_type.get(one, set()).isdisjoint(self._by_type.get(other, ()))

    def columns(self) -> dict[type, dict[int, Any]]:
        """Each type's components by entity, in ascending id."""
        held, columns = self.by_entity, {}
        for cls, members in self._by_type.items():
            if ascending := sorted(members - self._dead if self._dead else members):
                columns[cls] = {entity: held[entity][cls] for entity in ascending}
        return columns

    def pairs(self) -> list[tuple[int, Any]]:
        """`(entity, component)` for every live component."""
        living = ((e, held) for e, held in self.by_entity.items() if e not in self._dead)
        return [(entity, component) for entity, held in living for component in held.values()]

    def column(self, cls: type) -> dict[int, Any]:
        """One type's components by entity, in no particular order, with no index kept of it."""
        return dict(self.visit(get_component, cls))

    def next_id(self) -> int:
        return self.visit(self._set_next_id, None)

    def table(self, signature: QuerySignature) -> Table:
        """The live rows of a query. Call `sync` first."""
        if (table := self._tables.get(signature)) is None:
            database = Database(self.by_entity, self._by_type, self._dead)
            table = self._tables[signature] = self.visit(Table, signature, database)
            self._set_indexes((*self._indexes, table))
        return table

    def subscribe(self, index: Index) -> None:
        """Build an index, and keep it up to date from now on."""
        self._set_indexes((*self._indexes, index))
        self.visit(index.rebuild)

    def unsubscribe(self, index: Index) -> None:
        self._set_indexes(tuple(other for other in self._indexes if other is not index))

    def sync(self) -> bool:
        """Catch up with direct esper writes, deferred deletions too. True if there were any."""
        if get_component(_Token) is not self._token:
            return self.visit(self.sync)
        is_behind = self._stale or self._dead != self._dropped
        if self._stale:
            for index in self._indexes:
                index.rebuild()
        elif is_behind:
            for entity in sorted(self._dead - self._dropped):
                self._drop(entity, tuple(self.components(entity)))
        if is_behind:
            self._stale, self._dropped = False, set(self._dead)
        return is_behind

    def clear_dead(self) -> None:
        """Have esper delete the entities that it has marked. Until then they can still be read."""
        if self._dead and self._dead == self._dropped:
            self.visit(self._write_unindexed, esper.clear_dead_entities)
            self._dropped.clear()

    def reorder(self) -> None:
        """Put `esper.get_components` in the order that it would have after a load."""
        self.clear_dead()
        if get_component(_Token) is self._reordered:  # nothing has been written since last time
            return
        self.visit(self._write_unindexed, _reorder)
        self._reordered = self._token
        if self._is_shuffled:  # and `esper.get_entities` too
            entities = self.by_entity
            entities.update({entity: entities.pop(entity) for entity in sorted(entities)})
            self._is_shuffled = False

    def create(self) -> Entity:
        """An entity with no components. No index has it until it is first changed."""
        if get_component(_Token) is not self._token:
            return self.visit(self.create)
        entity = next(self._counter)  # `esper.create_entity`, but the token stays
        self.by_entity[entity] = {}
        self._clear_caches()
        return Entity(entity)

    def change(self, entity: int, patch: Patch, components: Iterable[object] = ()) -> None:
        """Take the patch's removed types from a living entity, and add or replace `components`."""
        if get_component(_Token) is not self._token:
            return self.visit(self.change, entity, patch, components)
        # esper's add_component and remove_component, inlined: calling them slows a transition by
        # a tenth.
        held, by_type = self.by_entity[entity], self._by_type
        for cls in patch.removed:
            if held.pop(cls, None) is not None:
                by_type[cls].discard(entity)
                if not by_type[cls]:
                    del by_type[cls]
        for component in components:
            cls = type(component)
            held[cls] = component
            if cls in by_type:
                by_type[cls].add(entity)
            else:
                by_type[cls] = {entity}
        singles, tuples = self._caches
        if tuples or len(singles) > 1 or self._reordered is not None:
            self._clear_caches()
        for update in self._updates.get(patch) or self._find_updates(patch):
            update(entity)

    def fill(self, entity: int, components: dict[type, Any]) -> None:
        """As `change`, for a new entity. Only the indexes that may take it need to hear of it."""
        if get_component(_Token) is not self._token:
            return self.visit(self.fill, entity, components)
        held, by_type = self.by_entity[entity], self._by_type
        held.update(components)
        for cls in components:
            if cls in by_type:
                by_type[cls].add(entity)
            else:
                by_type[cls] = {entity}
        self._clear_caches()
        for update in self._first_updates(*held):
            update(entity)

    def replace_each(self, components: Mapping[tuple[int, type], Any]) -> None:
        """As `change` for each entity and type in turn, but only where it has that type."""
        if get_component(_Token) is not self._token:
            return self.visit(self.replace_each, components)
        self._clear_caches()
        by_entity, dead = self.by_entity, self._dead
        last_type, updates = None, list[Update]()
        for (entity, cls), component in components.items():
            if cls is not last_type:
                last_type, patch = cls, Patch((), (cls,))
                updates = self._updates.get(patch) or self._find_updates(patch)
            held = by_entity.get(entity)
            if held and cls in held and entity not in dead:
                held[cls] = component
                for update in updates:
                    update(entity)

    def _clear_caches(self) -> None:
        """For a write that goes round esper's functions. The token stays."""
        singles, tuples = self._caches
        if tuples or len(singles) > 1:
            singles.clear()
            tuples.clear()
            singles[_Token] = self._token
        self._reordered = None

    def delete(self, entity: int) -> None:
        if get_component(_Token) is not self._token:
            return self.visit(self.delete, entity)
        types = tuple(self.components(entity))
        if entity in self.by_entity and entity not in self._dead:
            del self.by_entity[entity]  # `esper.delete_entity`, but the token stays
            for cls in types:
                members = self._by_type[cls]
                members.discard(entity)
                if not members:
                    del self._by_type[cls]
            self._clear_caches()
        self._drop(entity, types)

    def empty_trackers(self) -> None:
        """Tell every tracker that all its components have gone."""
        for index in self._indexes:
            if isinstance(index, Tracker):
                index.drop_all()

    def replace_all(
        self,
        entities: Sequence[int],
        columns: Mapping[type, Mapping[int, Any]],
        next_id: int,
    ) -> None:
        """Make the world hold just these entities, given in ascending order, and components."""
        if not self.is_current():
            return self.visit(self.replace_all, entities, columns, next_id)
        esper.clear_database()
        self._create_all(entities, columns)
        self._set_next_id(next_id)
        self._token, self._stale = get_component(_Token), True
        self.sync()

    def bring_in(self, entities: Sequence[int], columns: Mapping[type, Mapping[int, Any]]) -> None:
        """Recreate entities under their old ids, as when a room comes back."""
        if get_component(_Token) is not self._token:
            return self.visit(self.bring_in, entities, columns)
        next_id = self._set_next_id(None)
        self._create_all(entities, columns)
        self._set_next_id(next_id)
        self._token, self._is_shuffled = get_component(_Token), True
        for entity in entities:
            patch = Patch((), tuple(self.by_entity[entity]))
            for update in self._updates.get(patch) or self._find_updates(patch):
                update(entity)

    def _create_all(
        self, entities: Sequence[int], columns: Mapping[type, Mapping[int, Any]]
    ) -> None:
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
                self._set_next_id(entity)
            expected = esper.create_entity(*components) + 1
        for entity, component, cls in aliased:
            add_component(entity, component, cls)
        if aliased:
            _reorder()

    def _drop(self, entity: int, types: tuple[type, ...]) -> None:
        for index in self._holders(*types):
            index.drop(entity)

    def _write_unindexed(self, work: Callable[[], None]) -> None:
        """For a write that no index has to hear of."""
        work()
        self._token = get_component(_Token)

    def _set_next_id(self, upcoming: int | None) -> int:
        """Set esper's next id, which has no public setter, and return the old. None keeps it."""
        previous: int = next(esper._entity_count)
        self._counter = esper._entity_count = count(upcoming or previous)
        return previous

    def _find_updates(self, patch: Patch) -> list[Update]:
        if len(self._updates) >= MAX_CACHED:
            self._updates.clear()
        self._updates[patch] = [it for index in self._indexes if (it := index.update_for(patch))]
        return self._updates[patch]

    def _find_first_updates(self, *types: type) -> list[Update]:
        patch = Patch((), types)
        return [it for index in self._holders(*types) if (it := index.update_for(patch))]

    def _find_holders(self, *types: type) -> list[Index]:
        return [index for index in self._indexes if index.required.issubset(types)]

    def _notice_writes_then(self, work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        """First see if this world, which is current, has been written to directly."""
        if (token := get_component(_Token)) is not self._token:
            self._token, self._stale = token, True
        if not self.is_current():
            self._set_next_id(None)
            self.on_cleared()
            for index in self._indexes:
                index.rebuild()
        return work(*arguments)

    def _set_indexes(self, indexes: tuple[Index, ...]) -> None:
        self._indexes = indexes
        #: Which indexes to tell of each kind of write, and of deleting an entity with some types.
        self._updates: dict[Patch, list[Update]] = {}
        self._first_updates = lru_cache(MAX_CACHED)(self._find_first_updates)
        self._holders = lru_cache(MAX_CACHED)(self._find_holders)


def _reorder() -> None:
    """esper keeps each type's entities in a set, whose order depends on its past."""
    for entities in esper._components.values():
        ascending = sorted(entities)
        entities.clear()
        entities.update(ascending)
    esper.clear_cache()
