"""Data that is worked out from a world's components, such as a spatial index."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from mien.errors import MienError
from mien.world.journal import Journal

if TYPE_CHECKING:
    from mien.world.world import World


class Derived:
    """A base class. Each world has one of each subclass, which is made when it is first needed.

    A system, hook or condition can ask for it as a parameter. It is in no save, so what it answers
    must follow from the components alone.
    """

    def __init__(self, world: World) -> None:
        self.world, self._engine = world, world._engine  # noqa: SLF001

    @classmethod
    def of(cls, world: World) -> Self:
        """That world's own."""
        if (engine := getattr(world, "_engine", None)) is None:
            raise MienError(f"{cls.__name__}.of() takes a World, not {world!r:.60}.")
        if cls not in engine.derived:
            engine.derived[cls] = cls(world)
        found: Self = engine.derived[cls]
        return found

    def journal(self, *kinds: type, fields_of: set[type]) -> Journal:
        return Journal(self._engine, set(kinds), fields_of)

    @property
    def version(self) -> int:
        """A number that changes whenever other code may have changed a component.

        It stays the same through one call of a system, hook or action. Between ticks, it changes
        at every read.
        """
        engine = self._engine
        if not engine.queue.busy:
            engine.version += 1
        return engine.version
