"""The usual case of a line of sight: it is plainly clear, or plainly goes into a full cell."""

from collections.abc import Callable, Container
from math import floor
from typing import Any

from mien.physics.rays import cast_ray
from mien.physics.walls import Walls
from mien.terrain.cells import FULL

#: A ray that comes this near to a corner, or to being level or upright, is left to `cast_ray`.
MARGIN = 1e-5

#: It takes the x and y of each end, and the entities to ignore.
RayTest = Callable[[float, float, float, float, Container[Any]], bool]


def ray_test(walls: Walls) -> RayTest:
    """A function that says whether `cast_ray` would find a wall, for as long as none changes."""
    terrain, has_solids = walls.terrain, walls.has_solids
    width, height = terrain.cell_width, terrain.cell_height
    right, top = terrain.width, terrain.height
    fill, stride, has_cells = terrain.opaque, terrain.stride, terrain.columns > 0

    def meets_cell(x: float, y: float, dx: float, dy: float) -> bool | None:
        """In cells, and None if it is not plain. `next_x` and `next_y` say when it meets a line."""
        column, row = floor(x), floor(y)
        index = (row + 1) * stride + column + 1
        if dx > MARGIN:
            across, each_x, next_x = 1, 1.0 / dx, (column + 1 - x) / dx
        elif dx < -MARGIN:
            across, each_x, next_x = -1, -1.0 / dx, (column - x) / dx
        else:
            across, each_x, next_x = 0, 0.0, 2.0
        if dy > MARGIN:
            up, each_y, next_y = stride, 1.0 / dy, (row + 1 - y) / dy
        elif dy < -MARGIN:
            up, each_y, next_y = -stride, -1.0 / dy, (row - y) / dy
        else:
            up, each_y, next_y = 0, 0.0, 3.0
        if (dx and not across) or (dy and not up):
            return None
        time = 0.0
        while not fill[index]:
            if next_x < next_y - MARGIN:
                time, index, next_x = next_x, index + across, next_x + each_x
            elif next_y < next_x - MARGIN:
                time, index, next_y = next_y, index + up, next_y + each_y
            else:
                return False if next_x > 1.0 + MARGIN else None
            if time > 1.0:
                return False
        return True if fill[index] == FULL and MARGIN < time < 1.0 - MARGIN else None

    def is_blocked(x: float, y: float, to_x: float, to_y: float, ignore: Container[Any]) -> bool:
        dx, dy = to_x - x, to_y - y
        if 0.0 < x < right and 0.0 < y < top and 0.0 < to_x < right and 0.0 < to_y < top:
            meets = meets_cell(x / width, y / height, dx / width, dy / height)
        else:
            meets = None if has_cells else False
        if meets is None or (has_solids and not meets):
            return cast_ray(walls, x, y, dx, dy, ignore) is not None
        return meets

    return is_blocked
