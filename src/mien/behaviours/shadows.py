"""Regions in which an eye is sure to see nothing, so that it need cast no ray there."""

from functools import cached_property
from itertools import count
from math import copysign

from mien import Entity, World, maths
from mien.maths import Point
from mien.physics import Body, Contact, Grid
from mien.scene import Position
from mien.terrain.geometry import Box

#: Half-planes. A step (dx, dy) from the eye ends in it if `nx * dx + ny * dy > d` for each.
Shadow = tuple[tuple[float, float, float], ...]


def hides(shadows: list[Shadow], left: float, bottom: float, right: float, top: float) -> bool:
    """Whether one of them has all of a box, which is measured from the eye."""
    for shadow in shadows:
        for nx, ny, d in shadow:
            if nx * (left if nx > 0 else right) + ny * (bottom if ny > 0 else top) <= d:
                break
        else:
            return True
    return False


def outside_cone(ahead: float, angle: float) -> list[Shadow]:
    half = angle / 2 + 0.01  # a little wider, for rounding
    if half >= 180:
        return []
    left, right = ((*maths.direction(ahead + side * (half + 90)), 1e-9) for side in (1, -1))
    return [(left,), (right,)] if half < 90 else [(left, right)]


class Walls:
    """One tick's stretches of unbroken wall: Solids, and straight runs of `#` in a Grid of text.

    A map's `#` may be only partly wall, so that casts no shadow.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        #: By a cell's column and row, and whether the run is upright.
        self._runs: dict[tuple[int, int, bool], Box | None] = {}

    def shadow(self, eye: Point, hit: Contact, crowd: Box) -> Shadow | None:
        """The shadow of the wall that a ray hit, for looking at those in the box `crowd`.

        Only the wall's centre line casts it, since a Solid does not hide its own Position.
        """
        is_upright = not hit.normal[1]
        box = self._run(hit, is_upright) if hit.entity is None else self._solid(hit.entity)
        if box is None:
            return None
        x, y = eye
        left, bottom, right, top = box[0] - x, box[1] - y, box[2] - x, box[3] - y
        if not is_upright:
            left, bottom, right, top = bottom, left, top, right
        # A ray that only grazes a wall may pass. This is a hundred times what `raycast` allows.
        margin = 1e-4 + 1e-7 * (abs(x) + abs(y) + 2 * max(map(abs, crowd)))
        middle, low, high = (left + right) / 2, bottom + margin, top - margin
        side, far = copysign(1, middle), abs(middle)
        if min(far, (right - left) / 2, high - low) <= margin:
            return None
        planes = (side, 0, far + margin), (-low * side, far, 0), (high * side, -far, 0)
        return planes if is_upright else tuple((ny, nx, d) for nx, ny, d in planes)

    def _solid(self, entity: Entity) -> Box:
        at, body = self._world.get(entity, Position), self._world.get(entity, Body)
        hw, hh = body.width / 2, body.height / 2
        return at.x - hw, at.y - hh, at.x + hw, at.y + hh

    @cached_property
    def _grid(self) -> Grid:
        return self._world.resource(Grid)

    def _run(self, hit: Contact, is_upright: bool) -> Box | None:
        if (grid := self._grid).map:
            return None
        (x, y), (nx, ny), size = hit.point, hit.normal, grid.size
        column, row = int(x / size - nx / 2), int(y / size - ny / 2)
        if (key := (column, row, is_upright)) not in self._runs:
            across, up = (0, 1) if is_upright else (1, 0)
            before, after = (
                next(n for n in count(0, way) if grid.get(column + n * across, row + n * up) != "#")
                for way in (-1, 1)
            )
            cells = [(column + n * across, row + n * up) for n in range(before + 1, after)]
            self._runs[key] = None
            if cells:
                (left, bottom), (right, top) = cells[0], cells[-1]
                box = left * size, bottom * size, (right + 1) * size, (top + 1) * size
                self._runs.update({(*cell, is_upright): box for cell in cells})
        return self._runs[key]
