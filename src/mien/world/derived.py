"""Data that is worked out from a world's components, such as a spatial index."""

from collections.abc import Callable
from typing import Self

from mien.entity import Entity
from mien.errors import MienError
from mien.store import Patch
from mien.world.data.world_data import PerWorld
from mien.world.engine import Engine
from mien.world.world import World


class Derived(PerWorld):
    """A base class for what is worked out from a world's components, as `Space` is.

    Each world has one object of each subclass, made when it is first needed. A system, hook or
    condition can ask for it as a parameter. It is not saved, so it must know nothing that cannot be
    worked out again from the components.
    """

    def __init__(self, world: World) -> None:
        self.world, self._engine = world, world._engine  # noqa: SLF001

    @classmethod
    def of(cls, world: World) -> Self:
        """The object of this class that belongs to `world`."""
        if (engine := getattr(world, "_engine", None)) is None:
            raise MienError(f"{cls.__name__}.of() takes a World, not {world!r:.60}.")
        if cls not in engine.derived:
            engine.derived[cls] = cls(world)
        found: Self = engine.derived[cls]
        return found

    def writes_to(self, *kinds: type) -> "Writes":
        return Writes(self._engine, frozenset(kinds))

    @property
    def version(self) -> int:
        """A number that changes whenever other code may have changed a component.

        It stays the same through one call of a system, hook or `do` function. Between ticks, it
        changes at every read.
        """
        engine = self._engine
        if not engine.queue.busy:
            engine.version += 1
        return engine.version


class Writes:
    """Tells an index of some classes of component how much of it to read again.

    A *phase* is one system, or all the hooks, `do` functions and conditions between two.
    An index reads everything at its first question in each. After that it follows only the
    components that are added, replaced and removed, so a thousand hooks that each ask a question
    stay linear.
    """

    required = frozenset[type]()

    def __init__(self, engine: Engine, kinds: frozenset[type]) -> None:
        self._engine, self._kinds = engine, kinds
        self._phase: int | None = None
        self._entities: set[Entity] = set()
        engine.store.subscribe(self)

    def take(self) -> set[Entity] | None:
        """The entities to read again since the last call, or None for all of them."""
        engine = self._engine
        if engine.queue.busy and self._phase == engine.phase:
            if not self._entities:
                return self._entities
            written, self._entities = self._entities, set()
            return written
        self._phase = engine.phase if engine.queue.busy else None
        self._entities.clear()
        return None

    def update_for(self, patch: Patch) -> Callable[[int], None] | None:
        return None if self._kinds.isdisjoint(patch.removed + patch.added) else self.drop

    def drop(self, entity: int) -> None:
        if self._phase == self._engine.phase:
            self._entities.add(Entity(entity))

    def rebuild(self) -> None:
        """The next `take` says to read everything."""
        self._phase = None
