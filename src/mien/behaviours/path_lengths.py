"""The lengths of walkers' paths, by which a crowd tells who is ahead."""

import math

from mien import Derived, Entity, World
from mien.maths import Point, distance


class PathLengths(Derived):
    """A path is a tuple, so its length holds for as long as a walker has that very one."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._known: dict[Entity, tuple[tuple[Point, ...], float]] = {}

    def length(self, entity: Entity, path: tuple[Point, ...]) -> float:
        """From its first point on."""
        known = self._known.get(entity)
        if known is None or known[0] is not path:
            known = self._known[entity] = path, math.fsum(map(distance, path, path[1:]))
        return known[1]

    def trim(self, walkers: int) -> None:
        """Start again once most of the paths are of walkers that have gone."""
        if len(self._known) > 2 * walkers:
            self._known.clear()
