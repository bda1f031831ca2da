"""Learning which entities have been written to, even in place, so that an index need not look."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from mien.entity import Entity
from mien.store import Tracker

if TYPE_CHECKING:
    from mien.world.engine import Engine

#: A journal opens after this many questions in one tick, and closes after this many writes with no
#: question between. Both affect only speed.
QUESTIONS, WRITES = 16, 500
_OPEN = WeakSet["Journal"]()
_HOOKED: set[type] = set()


class Journal:
    """Follows the components of some classes, and with `fields_of`, every write to their fields.

    That needs a `__setattr__` on those classes, which would slow every system down. So it is there
    only during a run of questions, as when each of a thousand hooks asks one.
    """

    def __init__(self, engine: Engine, kinds: set[type], fields_of: set[type]) -> None:
        self._engine, self._kinds, self.fields_of = engine, kinds | fields_of, fields_of
        self._tick = self._questions = self._writes = 0
        self._trackers: list[_Tracker] = []
        self._holders = defaultdict[int, list[Entity]](list)
        self._changed: set[Entity] = set()

    def take(self) -> set[Entity] | None:
        """The entities that may have changed since the last call, or None if any may have."""
        engine, self._writes = self._engine, 0
        if self._trackers:
            engine.sync()
            changed, self._changed = self._changed, set()
            return changed if self._trackers else None
        self._questions = self._questions + 1 if self._tick == engine.tick else 0
        self._tick = engine.tick
        if self._questions >= QUESTIONS:
            self._open()
        return None

    def _open(self) -> None:
        self._engine.sync()
        self._trackers = [_Tracker(kind, self) for kind in self._kinds]
        for tracker in self._trackers:
            self._engine.store.subscribe(tracker)
        self._changed.clear()
        _OPEN.add(self)
        _hook(_HOOKED | self.fields_of)

    def note_entity(self, entity: Entity, component: object) -> None:
        self._holders[id(component)].append(entity)
        self._changed.add(entity)

    def note_write(self, component: object) -> None:
        self._changed.update(self._holders.get(id(component), ()))
        self._writes += 1
        if self._writes > WRITES:
            self.close()

    def close(self) -> None:
        while self._trackers:
            self._engine.store.unsubscribe(self._trackers.pop())
        self._holders.clear()
        _OPEN.discard(self)


class _Tracker(Tracker):
    def __init__(self, cls: type, journal: Journal) -> None:
        super().__init__(cls)
        self._journal = journal

    def added(self, entity: int, component: Any) -> None:
        self._journal.note_entity(Entity(entity), component)

    removed = added


def _hook(kinds: set[type]) -> None:
    for kind in kinds - _HOOKED:
        kind.__setattr__ = _set_and_note  # type: ignore[method-assign, assignment]
    for kind in _HOOKED - kinds:
        del kind.__setattr__
    _HOOKED.clear()
    _HOOKED.update(kinds)


def _set_and_note(component: object, name: str, value: object) -> None:
    object.__setattr__(component, name, value)
    for journal in tuple(_OPEN):
        journal.note_write(component)
    if not _OPEN:
        _hook(set())
