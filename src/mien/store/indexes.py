"""Data derived from esper's components, patched an entity at a time."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import esper
from esper import has_component, try_component

from mien.store.pages import Pages
from mien.store.query import Shape

MOST_CHANGES = 100_000


class Table(Pages):
    """The rows of one query."""

    __slots__ = ("_columns", "_excluded", "_required", "shape")

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self._columns, self._required, self._excluded = shape
        self.rebuild()

    def rebuild(self) -> None:
        columns, required, excluded = self.shape
        held: dict[type, dict[int, Any]] = {cls: dict(esper.get_component(cls)) for cls in columns}
        sources = sorted((held[cls] for cls in required), key=len)
        found = set(sources[0] if sources else esper.get_entities())
        for source in sources[1:]:
            found &= source.keys()
        for cls in excluded:
            found.difference_update(entity for entity, _ in esper.get_component(cls))
        ids = sorted(found)
        self.fill(ids, list(zip(ids, *(map(held[cls].get, ids) for cls in columns))))

    def refresh(self, entity: int) -> None:
        row: tuple[Any, ...] = (entity,)
        for cls in self._columns:
            component = try_component(entity, cls)
            if component is None and cls in self._required:
                return self.drop(entity)
            row += (component,)
        if self._excluded and any(has_component(entity, cls) for cls in self._excluded):
            return self.drop(entity)
        self.put(entity, row)


class Journal:
    """Which entities may have changed in the components of a shape, since it was last asked."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.changed: set[int] = set()
        self._anything = True

    def refresh(self, entity: int) -> None:
        if not self._anything:
            self.changed.add(entity)
            if len(self.changed) > MOST_CHANGES:  # nobody is reading
                self.changed.clear()
                self._anything = True

    drop = refresh

    def rebuild(self) -> None:
        self._anything = True

    def take(self, known: Iterable[Iterable[int]]) -> list[int]:
        """In descending order. `known` are the entities that the reader has something for."""
        if self._anything:
            self.changed.update(*known, dict(esper.get_component(self.shape.columns[0])))
        entities = sorted(self.changed, reverse=True)
        self.changed.clear()
        self._anything = False
        return entities


class Identities:
    """Which objects of one class are live components."""

    def __init__(self, cls: type) -> None:
        self.shape = Shape.of([cls])
        self.rebuild()

    def rebuild(self) -> None:
        self._held: dict[int, Any] = dict(esper.get_component(self.shape.columns[0]))
        self._uses = Counter(map(id, self._held.values()))

    def refresh(self, entity: int) -> None:
        self.drop(entity)
        if (component := try_component(entity, self.shape.columns[0])) is not None:
            self._held[entity] = component
            self._uses[id(component)] += 1

    def drop(self, entity: int) -> None:
        if entity in self._held:
            key = id(self._held.pop(entity))
            self._uses[key] -= 1
            if not self._uses[key]:
                del self._uses[key]

    def __contains__(self, value: object) -> bool:
        return id(value) in self._uses
