"""Which cells a `Fog`'s entities see, by tcod's symmetric shadowcasting."""

import numpy as np

from mien import Derived, Entity, MienError, Query, World, required_by
from mien.checks import HUGE, check, explain
from mien.physics.walls import Walls
from mien.scene import Fog, Position
from mien.terrain.cell_sets import CellSet
from mien.terrain.cells import EMPTY
from mien.terrain.geometry import WALL

#: An entity, and the column and row that it looks from.
Eye = tuple[Entity, int, int]


class FieldOfView(Derived):
    """An entity's view is worked out again only when it enters another cell, or a wall changes."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._walls = Walls.of(world)
        #: The reach, and the walls' count of changes, that the views are for.
        self._known_for: tuple[float, int] | None = None
        self._views: dict[Eye, CellSet] = {}
        self._visible = CellSet()
        #: The last result. Its `seen` has all of its `visible`.
        self._last = CellSet(), CellSet()

    def cells(self, fog: Fog) -> tuple[CellSet, CellSet]:
        self._look(fog)
        if (seen := fog.seen) is not self._last[1] or self._visible is not self._last[0]:
            size = self._walls.terrain.columns, self._walls.terrain.rows
            # The game may have put a set of its own there, or the map may have shrunk.
            if not (type(seen) is CellSet and seen.fits(*size)):
                seen = CellSet.from_pairs(seen, *size)
            self._last = self._visible, CellSet.union([seen, self._visible])
        return self._last

    def _look(self, fog: Fog) -> None:
        check(self.world.resources, fog)
        self._walls.refresh()
        if not self._walls.terrain.columns:
            raise MienError("A Fog hides the cells of a Grid, so it needs a Grid resource too.")
        eyes = [self._eye(entity, at) for entity, at, _ in self.world.query(Position, fog.seen_by)]
        if self._known_for != (fog.reach, self._walls.changes):
            self._known_for, self._views = (fog.reach, self._walls.changes), {}
        elif eyes == list(self._views):
            return
        known = self._views
        self._views = {it: known[it] if it in known else self._view(it, fog.reach) for it in eyes}
        self._visible = CellSet.union(self._views.values())

    def _eye(self, entity: Entity, at: Position) -> Eye:
        """One that is off the grid, as at the top of a jump, looks from the nearest cell."""
        terrain = self._walls.terrain
        try:
            if abs(at.x) < HUGE and abs(at.y) < HUGE:
                column = min(max(int(at.x // terrain.cell_width), 0), terrain.columns - 1)
                row = min(max(int(at.y // terrain.cell_height), 0), terrain.rows - 1)
                return entity, column, row
        except TypeError:
            pass
        raise explain(entity, at)

    def _view(self, eye: Eye, reach: float) -> CellSet:
        """It looks only at the cells within reach, so the size of the map does not matter."""
        # tcod is slow to import, so only a game with fog waits for it.
        from tcod.constants import FOV_SYMMETRIC_SHADOWCAST
        from tcod.map import compute_fov

        (entity, column, row), terrain = eye, self._walls.terrain
        width, height = terrain.cell_width, terrain.cell_height
        across, up = int(reach / width + 0.5), int(reach / height + 0.5)
        left, right = max(column - across, 0), min(column + across + 1, terrain.columns)
        bottom, top = max(row - up, 0), min(row + up + 1, terrain.rows)
        is_clear = terrain.planes[1][bottom:top, left:right] == EMPTY
        for solid in self._walls.solids(left * width, bottom * height, right * width, top * height):
            if solid.kind == WALL and solid.entity not in (None, entity):
                columns, rows = terrain.cells_under(solid[:4])
                is_clear[_within(rows, bottom), _within(columns, left)] = False
        origin = row - bottom, column - left
        is_in_sight = compute_fov(is_clear, origin, algorithm=FOV_SYMMETRIC_SHADOWCAST)
        # To each cell's nearest point. tcod's own radius takes the cells to be square.
        x = np.maximum(abs(np.arange(left, right) - column) - 0.5, 0) * width
        y = np.maximum(abs(np.arange(bottom, top) - row) - 0.5, 0)[:, None] * height
        return CellSet.from_mask(is_in_sight & (x * x + y * y < reach * reach), left, bottom)


@required_by(Fog)
def lift_fog(fogs: Query[Fog], view: FieldOfView) -> None:
    for entity, fog in fogs:
        if entity != view.world.resources:
            raise MienError(f"Entity {entity}'s Fog does nothing. List it in World(resources=...).")
        fog.visible, fog.seen = view.cells(fog)


def _within(numbers: range, first: int) -> slice:
    """Where they are in an array that starts at `first`."""
    return slice(max(numbers.start - first, 0), max(numbers.stop - first, 0))
