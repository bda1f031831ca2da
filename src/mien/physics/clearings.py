"""The usual case of moving: a body with no Gravity that is far from any wall."""

from collections.abc import Iterable, Sequence
from math import floor

from mien import Derived, Entity, World
from mien.checks import HUGE, VALUE_ERRORS
from mien.physics.components import Body, Gravity
from mien.physics.mover import FEEL, STEP
from mien.physics.walls import Walls
from mien.scene import Position

Row = tuple[Entity, Position, Body, Gravity | None]
#: For a body of one width and height: the square of the longest move that it may make, and the
#: left, bottom, right and top that its centre must be within, to be sure that it meets no cell.
Clearing = tuple[float, float, float, float, float, float, float]
#: How many more cells to try for on each side of a body, to spare looking again soon.
SPARE = 4
#: Further out than this, rounding could matter.
FURTHEST = 1e9
#: The most blocks of cells to remember.
MOST_BLOCKS = 20_000
_WAYS = -1, 1, -1, 1
_NONE: Clearing = 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0


class Clearings(Derived):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._walls = Walls.of(world)
        #: The last that was found for each body, and the walls that those are for.
        self._known: dict[Entity, Clearing] = {}
        self._changes = self._walls.cell_changes
        #: By the cells that a body was in: what `_grow` made of them.
        self._blocks: dict[tuple[int, ...], Sequence[int]] = {}

    def move(self, bodies: Iterable[Row], count: int) -> list[Row]:
        """Move those that nothing can stop, and return the others."""
        walls, known, dt = self._walls, self._known, self.world.dt
        has_changed, self._changes = self._changes != walls.cell_changes, walls.cell_changes
        if has_changed or len(known) > 2 * count:
            known.clear()
        if has_changed or len(self._blocks) > MOST_BLOCKS:
            self._blocks.clear()
        has_cells, has_solids, others = walls.terrain.columns > 0, walls.has_solids, []
        for row in bodies:
            entity, at, body, gravity = row
            width, height = body.width, body.height
            if (
                gravity is not None
                or (body.wall != 0 or body.on_floor or body.on_ceiling or body.pinned is not None)
                or (body.fit_width != width or body.fit_height != height or body.fit_up != 0.0)
            ):
                others.append(row)
                continue
            try:
                x, y = at.x, at.y
                dx, dy = body.vx * dt + body.dx, body.vy * dt + body.dy
                to_x, to_y = x + dx, y + dy
                if has_cells:
                    across, up, most, left, bottom, right, top = known.get(entity, _NONE)
                    if not (
                        (x > left and x < right and y > bottom and y < top)
                        and (dx * dx + dy * dy < most and across == width and up == height)
                    ) and not self._find(entity, x, y, width, height, abs(dx) + abs(dy)):
                        others.append(row)
                        continue
                elif not (width and to_x * to_x + to_y * to_y < HUGE):
                    others.append(row)
                    continue
                if has_solids and self._is_near_solid(x, y, width + height + abs(dx) + abs(dy)):
                    others.append(row)
                    continue
            except VALUE_ERRORS:  # the general case explains it
                others.append(row)
                continue
            at.x, at.y = to_x, to_y
            body.moved_x, body.moved_y = to_x - x, to_y - y
            body.dx = body.dy = body.stood_height = 0.0
            body.dropping = False
        return others

    def _find(
        self, entity: Entity, x: float, y: float, width: float, height: float, move: float
    ) -> bool:
        """Look for a new clearing round a body, and keep it. False if there is none."""
        terrain = self._walls.terrain
        across, up = terrain.cell_width, terrain.cell_height
        most = 1.5 * move + 0.5  # since it may speed up
        half_width, half_height = width / 2 + most + FEEL, height / 2 + most + up * STEP
        first, last = floor((x - half_width) / across), floor((x + half_width) / across)
        low, high = floor((y - half_height) / up), floor((y + half_height) / up)
        if (cells := self._blocks.get(start := (first, last, low, high))) is None:
            cells = self._blocks[start] = self._grow(*start)
        if not (cells and width and abs(x) + abs(y) + move < FURTHEST):
            return False
        first, last, low, high = cells
        left, right = first * across + half_width + FEEL, (last + 1) * across - half_width - FEEL
        bottom, top = low * up + half_height + FEEL, (high + 1) * up - half_height - FEEL
        self._known[entity] = width, height, most * most, left, bottom, right, top
        return True

    def _grow(self, *start: int) -> Sequence[int]:
        """The first and last column and row of a larger block of empty cells, if these are one."""
        boxes_in, cells = self._walls.patterns.boxes, list(start)
        if boxes_in(*cells) != ():
            return ()
        if boxes_in(*(wide := [it + way * SPARE for it, way in zip(cells, _WAYS)])) == ():
            return wide
        for side, way in enumerate(_WAYS):
            for _ in range(SPARE):
                cells[side] += way
                if boxes_in(*cells) != ():
                    cells[side] -= way
                    break
        return cells

    def _is_near_solid(self, x: float, y: float, reach: float) -> bool:
        reach += self._walls.terrain.cell_height * STEP + FEEL
        return bool(self._walls.solids(x - reach, y - reach, x + reach, y + reach))
