"""Data that is worked out from a world's components, such as a spatial index."""

from typing import Self

from mien.errors import MienError
from mien.runtime.calls import FromWorld
from mien.world.world import World, core_of


class Derived(FromWorld):
    """A base class. Each world has one of each subclass, which is made when it is first needed.

    A system, hook or condition can ask for it as a parameter. It is in no save, so what it answers
    must follow from the components alone.
    """

    def __init__(self, world: World) -> None:
        self.world, self._core = world, core_of(world)

    @classmethod
    def of(cls, world: World) -> Self:
        """That world's own."""
        if not isinstance(world, World):
            raise MienError(f"{cls.__name__}.of() takes a World, not {world!r:.60}.")
        core = core_of(world)
        found: Self = core.derived[cls] if cls in core.derived else cls(world)
        if not core.queue.is_dry_run:
            core.derived[cls] = found
        return found

    @property
    def version(self) -> int:
        """A number that changes whenever other code may have changed a component.

        It stays the same through one call of a system, hook or action. Between ticks it never does.
        """
        core = self._core
        if not core.queue.busy or core.queue.is_dry_run:
            core.version += 1
        return core.version
