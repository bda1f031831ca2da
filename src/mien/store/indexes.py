"""Data derived from components, which the store keeps up to date an entity at a time."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

import esper
from esper import entity_exists, try_component
from msgspec import Struct

from mien.store.chunks import Chunks
from mien.store.query import QuerySignature

Update = Callable[[int], None]


class Database(NamedTuple):
    """esper's own tables for one world, to read only."""

    #: Each entity's live components, by the type that each is filed under.
    by_entity: Mapping[int, Mapping[type, Any]]
    by_type: Mapping[type, set[int]]
    #: The entities that `esper.delete_entity` has marked. The other two still have them.
    dead: set[int]

    def having(self, types: Iterable[type]) -> set[int]:
        """The living entities that have all of these."""
        sources = []
        for cls in types:
            if cls not in self.by_type:
                return set()
            sources.append(self.by_type[cls])
        if not sources:
            return self.by_entity.keys() - self.dead
        sources.sort(key=len)
        return set.intersection(*sources) - self.dead


class Patch(Struct, frozen=True, cache_hash=True):
    """The types that a write takes from an entity, and those that it adds or replaces."""

    removed: tuple[type, ...]
    added: tuple[type, ...]


class Index(Protocol):
    """What `Store.subscribe` takes."""

    @property
    def required(self) -> frozenset[type]:
        """The index holds nothing for an entity that lacks one of these types."""

    def update_for(self, patch: Patch) -> Update | None:
        """What to call after each write of this kind, if anything. The store caches the answer."""

    def drop(self, entity: int) -> None:
        """The entity has been deleted."""

    def rebuild(self) -> None:
        """Anything may have changed, as after a load or a direct write to esper."""


class Table(Chunks):
    """The rows of one query."""

    __slots__ = ("_columns", "_database", "_entities", "_excluded", "required")

    def __init__(self, signature: QuerySignature, database: Database) -> None:
        self._database, self._entities = database, database.by_entity
        self._columns, self.required, self._excluded = signature
        self.rebuild()

    def update_for(self, patch: Patch) -> Update | None:
        if self.required.intersection(patch.removed) or self._excluded.intersection(patch.added):
            return self.drop
        touched = {*patch.removed, *patch.added}.intersection((*self._columns, *self._excluded))
        return self._refresh if touched or not self.required else None

    def rebuild(self) -> None:
        found = self._database.having(self.required)
        for cls in self._excluded:
            found.difference_update(self._database.by_type.get(cls, ()))
        ids, entities, columns = sorted(found), self._entities, self._columns
        self.fill(ids, [(entity, *map(entities[entity].get, columns)) for entity in ids])

    def _refresh(self, entity: int) -> None:
        held = self._entities[entity]
        row: list[Any] = [entity]
        for cls in self._columns:
            component = held.get(cls)
            if component is None and cls in self.required:
                return None  # it had no row before either, or `update_for` would have said `drop`
            row.append(component)
        if self._excluded and not self._excluded.isdisjoint(held):
            return None
        self.put(entity, tuple(row))


class Tracker:
    """Follows the components of one type. A subclass says what to do as each comes and goes.

    `added` and `removed` run in the middle of a write, so they must not call the game's code.
    """

    def __init__(self, cls: type) -> None:
        self._cls, self.required = cls, frozenset([cls])
        self._held: dict[int, Any] = {}

    def added(self, entity: int, component: Any) -> None:
        raise NotImplementedError

    def removed(self, entity: int, component: Any) -> None:
        raise NotImplementedError

    def update_for(self, patch: Patch) -> Update | None:
        return self._refresh if self._cls in (*patch.removed, *patch.added) else None

    def drop(self, entity: int) -> None:
        if entity in self._held:
            self.removed(entity, self._held.pop(entity))

    def drop_all(self) -> None:
        for entity in sorted(self._held):
            self.removed(entity, self._held.pop(entity))

    def rebuild(self) -> None:
        held: list[tuple[int, Any]] = esper.get_component(self._cls)
        live = {entity: component for entity, component in held if entity_exists(entity)}
        for entity in sorted(e for e, held in self._held.items() if live.get(e) is not held):
            self.drop(entity)
        for entity in sorted(live.keys() - self._held.keys()):
            self._held[entity] = live[entity]
            self.added(entity, live[entity])

    def _refresh(self, entity: int) -> None:
        component: object = try_component(entity, self._cls)
        if component is not self._held.get(entity):
            self.drop(entity)
            if component is not None:
                self._held[entity] = component
                self.added(entity, component)
